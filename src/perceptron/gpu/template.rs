//! Repeats the blocks of a WGSL template. A block ends at the first line with the indentation of the one that opens it.

/// Names with their values.
pub(super) type Constants = Vec<(&'static str, usize)>;

/// The lines within the block that `lines[0]` opens, and those after it.
fn split_block<'a, 'b>(lines: &'a [&'b str]) -> [&'a [&'b str]; 2] {
    let indentation = lines[0].len() - lines[0].trim_start().len();
    let end = lines.iter().position(|line| line.get(indentation..) == Some("}")).unwrap_or(lines.len() - 1);
    [&lines[1..end], &lines[end + 1..]]
}

/// `source`, in which the block below each line `mark` is replaced by what `expand` makes of its contents.
pub(super) fn replace_blocks(source: &str, mark: &str, expand: &dyn Fn(&str) -> String) -> String {
    let lines = Vec::from_iter(source.lines());
    let mut rest = &lines[..];
    let mut result = String::new();
    while let [line, later @ ..] = rest {
        rest = later;
        if line.trim() == mark {
            let [body, after] = split_block(later);
            result += &expand(&body.join("\n"));
            rest = after;
        } else {
            result += line;
        }
        result.push('\n');
    }
    result
}

pub(super) fn declared(constants: &Constants) -> String {
    constants.iter().map(|(name, value)| format!("const {name} = {value}u;\n")).collect()
}

/// The variable and the bound of a line such as `for (var i = …; i < A * B; …) {`, if the bound is a product of constants.
fn counted_loop<'a>(line: &'a str, constants: &Constants) -> Option<(&'a str, usize)> {
    let (variable, rest) = line.trim().strip_prefix("for (var ")?.split_once(' ')?;
    let (bound, _) = rest.split_once(" < ")?.1.split_once(';')?;
    let value = |name: &str| constants.iter().find(|(known, _)| *known == name).map(|&(_, value)| value);
    Some((variable, bound.split(" * ").map(value).product::<Option<usize>>()?))
}

/// `source` with each loop up to a product of `constants` written out. Such a loop must count from 0 in steps of 1.
pub(super) fn unrolled(source: &str, constants: &Constants) -> String {
    let lines = Vec::from_iter(source.lines());
    let mut rest = &lines[..];
    let mut result = String::new();
    while let [line, later @ ..] = rest {
        let Some((variable, count)) = counted_loop(line, constants) else {
            result += line.trim_start();
            result.push('\n');
            rest = later;
            continue;
        };
        let [body, after] = split_block(rest);
        let body = unrolled(&body.join("\n"), constants);
        result.extend((0..count).map(|index| format!("{{\nconst {variable} = {index}u;\n{body}}}\n")));
        rest = after;
    }
    result
}
