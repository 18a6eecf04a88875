//! The group, the student's hidden layer and the teacher.

use super::method::detector::{detect, matching};
use super::method::{Action, Block, Group, MOST_INPUTS, MOST_NEURONS, MOST_PARAMETERS, Subspace, Teacher};
use serde_json::Value;
use talweg_core::error::{Error, Result};
use talweg_core::spec::{Choice, Kind, Param, Reader, expected, numbers_of};

/// Beyond this a symmetric group has too many elements to check an action on.
const LARGEST_SYMMETRIC: usize = 8;

pub struct Problem {
    pub group: Group,
    pub hidden: Action,
    pub subspace: Subspace,
    pub teacher: Teacher,
    /// Whether the teacher's own hidden layer is of another type than the student's.
    pub is_mismatched: bool,
}

fn read_group(reader: &mut Reader) -> Result<Group> {
    let families = [
        ('S', "Symmetric", 2..=LARGEST_SYMMETRIC),
        ('D', "Dihedral", 3..=MOST_INPUTS),
        ('C', "Cyclic", 2..=MOST_INPUTS),
    ];
    let members =
        families.into_iter().flat_map(|(letter, section, sizes)| sizes.map(move |n| (format!("{letter}{n}"), section)));
    let options =
        members.map(|(name, section)| Choice { section: section.into(), ..Choice::new(&name, &name) }).collect();
    let name = reader.choice(Param::new("group", "Group", "The symmetry of the n inputs.").main(), options, "S3")?;
    Ok(Group::new(name.chars().next().unwrap_or('S'), name[1..].parse().unwrap_or(3)))
}

fn read_hidden(reader: &mut Reader, group: &Group) -> Result<Action> {
    let fitting = Block::ALL.into_iter().filter(|(_, block)| group.block(*block).is_some());
    let options = fitting.map(|(name, _)| Choice::new(name, name)).collect();
    let help = "The blocks of hidden neurons, each of which the group permutes in its own way.";
    let names = reader.choices(Param::new("hidden", "Hidden blocks", help).main(), options, &["natural"])?;
    let block = |name: &String| Some(group.block(Block::ALL.into_iter().find(|(known, _)| known == name)?.1)?.1);
    let hidden = names.iter().take(MOST_NEURONS + 1).filter_map(block).reduce(|layer, block| layer.beside(&block));
    let hidden = hidden.ok_or_else(|| reader.error("hidden", "There must be at least one block."))?;
    if hidden.points() > MOST_NEURONS || Subspace::new(&hidden, &group.inputs).dimension > MOST_PARAMETERS {
        return Err(reader
            .error("hidden", format!("There are at most {MOST_NEURONS} neurons and {MOST_PARAMETERS} parameters.")));
    }
    Ok(hidden)
}

/// The rows of a teacher by name. Those of a block are its patterns.
fn named_teacher(group: &Group, name: &str) -> Option<Vec<f64>> {
    let patterns =
        |block| Some(group.block(block)?.0.concat().into_iter().map(|mark| mark as f64).collect::<Vec<f64>>());
    match name {
        "identity" => patterns(Block::Natural),
        "edges" => patterns(Block::Edges),
        "alternating" => patterns(Block::Alternating)
            .map(|rows| rows.iter().copied().chain(rows.iter().map(|mark| 2.0 * mark - 1.0)).collect()),
        _ => None,
    }
}

fn read_teacher(reader: &mut Reader, group: &Group) -> Result<Teacher> {
    let n = group.inputs.points();
    let mut options = Choice::list(&[
        ("identity", "One neuron per input"),
        ("edges", "One per pair of neighbours"),
        ("alternating", "Alternating patterns"),
    ]);
    options.retain(|option| named_teacher(group, &option.value).is_some());
    let param =
        Param::new("teacher", "Teacher", "The network to be learned: a name, or the rows of an equivariant matrix.")
            .main();
    reader.value(param, Kind::Choice { options: options.clone() }, "identity".into(), &|value| {
        if value.is_string() {
            let name = talweg_core::spec::chosen(&options, value)?;
            return Ok((Teacher::new(named_teacher(group, &name).unwrap_or_default(), n), name.into()));
        }
        let row = |row: &Value| {
            numbers_of(row).filter(|row| row.len() == n && row.iter().all(|weight| weight.abs() <= 100.0))
        };
        let rows = value
            .as_array()
            .filter(|rows| rows.len() <= MOST_NEURONS)
            .and_then(|rows| rows.iter().map(row).collect::<Option<Vec<_>>>());
        let weights = rows
            .ok_or_else(|| {
                expected(&format!("up to {MOST_NEURONS} rows of {n} weights, each at most 100 in size"), value)
            })?
            .concat();
        match matching(&weights, &group.inputs) {
            (_, residual, neurons)
                if residual < 1e-9
                    && neurons.len() * n == weights.len()
                    && weights.iter().any(|weight| weight.abs() > 1e-3) =>
            {
                Ok((Teacher::new(weights, n), value.clone()))
            }
            _ => Err(Error::input(
                "The teacher's rows must differ, must not be zero, and must be permuted by the group.",
            )),
        }
    })
}

impl Problem {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let group = read_group(reader)?;
        let hidden = read_hidden(reader, &group)?;
        let teacher = read_teacher(reader, &group)?;
        let (own, _, _) = matching(&teacher.weights, &group.inputs);
        Ok(Self {
            subspace: Subspace::new(&hidden, &group.inputs),
            is_mismatched: !own.is_relabelling_of(&hidden),
            group,
            hidden,
            teacher,
        })
    }

    /// The symmetric group on n inputs, with its natural block and the identity as teacher.
    pub fn symmetric(n: usize) -> Self {
        let group = Group::new('S', n);
        let teacher = Teacher::new(named_teacher(&group, "identity").unwrap_or_default(), n);
        Self {
            subspace: Subspace::new(&group.inputs, &group.inputs),
            hidden: group.inputs.clone(),
            group,
            teacher,
            is_mismatched: false,
        }
    }

    pub fn whole(&self) -> Subspace {
        Subspace::whole(self.hidden.points(), self.teacher.inputs)
    }

    /// The parameters in the plane of the maps: a for the first cell's orbit, and b for all others.
    pub fn in_plane(&self, [a, b]: [f64; 2]) -> Vec<f64> {
        (0..self.subspace.dimension).map(|orbit| if orbit == 0 { a } else { b }).collect()
    }

    /// The nearest point of that plane.
    pub fn place(&self, weights: &[f64]) -> [f64; 2] {
        let mean = |is_first: bool| {
            let cells = || weights.iter().zip(&self.subspace.orbits).filter(|(_, orbit)| (**orbit == 0) == is_first);
            cells().map(|(weight, _)| weight).sum::<f64>() / cells().count().max(1) as f64
        };
        [mean(true), mean(false)]
    }

    /// Whether a loss is zero, but for rounding.
    pub fn is_solved(&self, loss: f64) -> bool {
        loss < 1e-8 * self.teacher.energy.min(1.0)
    }

    pub fn detect(&self, weights: &[f64]) -> super::method::detector::Detection {
        detect(weights, &self.group)
    }
}
