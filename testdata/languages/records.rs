use std::mem::size_of;

#[repr(C)]
pub struct Header {
    pub kind: u8,
    pub length: u32,
}

pub struct Shuffled {
    pub small: u8,
    pub large: u64,
    pub unit: (),
    pub next: Option<Box<Shuffled>>,
}

#[no_mangle]
pub extern "C" fn header_length(header: &Header, shuffled: &Shuffled) -> u32 {
    header.length + shuffled.small as u32
}

// Prints what the compiler says of the layouts.
fn main() {
    let shuffled = Shuffled { small: 1, large: 2, unit: (), next: None };
    let large = &shuffled.large as *const u64 as usize - &shuffled as *const Shuffled as usize;

    header_length(&Header { kind: 0, length: 0 }, &shuffled);
    println!("struct records::Header size {}", size_of::<Header>());
    println!("struct records::Shuffled size {}", size_of::<Shuffled>());
    println!("member records::Shuffled.large at {} type u64", 8 * large);
}
