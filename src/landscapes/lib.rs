//! The labs on a typed formula: the race and the map.

talweg_lab::labs! {
    landscape,
    sweep,
}
