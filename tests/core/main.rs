//! The picking core as a foreign renderer meets it: on a bare Vulkan 1.1 device, under validation.

mod answers;
mod debug;
mod device;
#[path = "../../examples/embed/main.rs"]
mod embed;
mod highlight;
mod regions;
mod rig;
mod setup;
mod tickets;
mod viewports;

#[test]
fn the_embed_example_passes_its_own_checks() {
    embed::main().unwrap();
}

#[test]
fn the_embed_example_is_valid() {
    device::with(device::Extras::NONE, |device| {
        // SAFETY: those are the device's features.
        unsafe { embed::run(&device.gpu, &device.features) }.unwrap()
    });
}
