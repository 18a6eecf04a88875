//! The labs on a typed formula: the race and the map.

mod choice;

talweg_lab::labs! {
    landscape,
    sweep,
}
