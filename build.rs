fn main() {
    // The migrations are compiled in, and Cargo would not otherwise notice a new one.
    println!("cargo:rerun-if-changed=migrations");
}
