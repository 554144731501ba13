//! `vkpick::pick`, and the pixels and rectangles that it shares with the engine.

use std::ptr::NonNull;

use vkpick::ash::{self, vk};
use vkpick::glam::Mat4;
use vkpick::pick::{
    self, Config, DebugAttachment, Draw, Error, Frustum, Hit, HostAccess, Memory, OwnMemory, Pass,
    Picker, Request, Status, Ticket,
};
use vkpick::{Pixel, Rect};

#[test]
fn pixels_and_rectangles() {
    const ORIGIN: Pixel = Pixel::new(0, 0);
    let Pixel { x, y } = Pixel::from_logical(10.25, 3.0, 2.0);
    assert_eq!((x, y), (20, 6));

    let rect = Rect::new((4, 1), Pixel { x: 2, y: 2 });
    assert_eq!((rect.min(), rect.max()), ((2, 1).into(), (4, 2).into()));
    assert_eq!([rect.width(), rect.height()], [3_u32, 2]);
    assert!(rect.contains(Pixel::new(4, 2)) && !rect.contains(ORIGIN));
    assert_eq!(rect.pixels().count(), 6);
    assert_eq!(rect.intersection(ORIGIN.into()), None);
    assert_eq!(
        rect.intersection(Rect::around(ORIGIN, 2)),
        Some(Rect::new((2, 1), (2, 2)))
    );
    assert_eq!(vk::Rect2D::from(rect).extent.width, 3);
}

#[test]
fn requests_know_their_area() {
    let area = Rect::new((1, 2), (3, 4));
    assert_eq!(Request::rect(area).area(), area);
    assert_eq!(Request::nearest((1, 2)).area(), Pixel::new(1, 2).into());
    assert_eq!(Request::all((1, 2), 8_u32).area(), Pixel::new(1, 2).into());
}

#[test]
fn a_frustum_culls_what_is_beside_its_pixels() {
    let viewport = vk::Viewport::default().width(100.0).height(100.0);
    let area = Rect::new((45, 45), (54, 54));
    let frustum = Frustum::new(area, &viewport, &Mat4::IDENTITY.to_cols_array_2d());
    let planes: [[f32; 4]; 4] = frustum.planes();
    assert!(planes.iter().all(|plane| (plane[3] - 0.1).abs() < 1e-4));
    assert!(frustum.touches_sphere([0.0; 3], 0.01));
    assert!(!frustum.touches_sphere([0.5, 0.0, 0.0], 0.1));
    assert!(frustum.touches_box([-1.0; 3], [1.0; 3]));
    assert!(!frustum.touches_box([0.5; 3], [1.0; 3]));
}

#[test]
fn constants() {
    assert_eq!(pick::DEBUG_FORMAT, vk::Format::R32_UINT);
    assert_eq!(pick::DEBUG_DEPTH_FORMAT, vk::Format::D32_SFLOAT);
    let glsl: &'static str = pick::GLSL;
    assert!(glsl.contains("vkpick"));
}

/// A caller's own source of memory, which implements only what the trait first required.
struct Counted {
    memory: OwnMemory,
    read: u32,
    written: u32,
}

// SAFETY: every block comes from `OwnMemory`, which keeps the trait's promises.
unsafe impl Memory for Counted {
    type Block = vk::DeviceMemory;

    unsafe fn bind(
        &mut self,
        device: &ash::Device,
        buffer: vk::Buffer,
        access: HostAccess,
    ) -> Result<(Self::Block, NonNull<u8>), Error> {
        match access {
            HostAccess::Read => self.read += 1,
            HostAccess::Write => self.written += 1,
        }
        // SAFETY: the caller's promises are passed on.
        unsafe { self.memory.bind(device, buffer, access) }
    }

    unsafe fn free(&mut self, device: &ash::Device, block: Self::Block) {
        // SAFETY: the caller's promises are passed on.
        unsafe { self.memory.free(device, block) }
    }
}

#[expect(
    dead_code,
    reason = "it needs a renderer's device, so it is only type-checked"
)]
unsafe fn embed(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    device: &ash::Device,
    commands: vk::CommandBuffer,
    layout: vk::PipelineLayout,
    [ids, depth]: [vk::ImageView; 2],
) -> Result<(), Error> {
    let config: Config = Config::new(&vk::PhysicalDeviceFeatures::default())
        .atomics64(true)
        .dynamic_rendering(true)
        .reversed_depth(true)
        .descriptor_set(1_u32)
        .id_location(2_u32)
        .buffer_bytes(4096_usize)
        .max_tickets(16_u32);
    let frame: u64 = 1;
    let attachment = DebugAttachment::new(ids, depth).keep_contents(true);
    let pass: Pass = Pass::new(frame, vk::Viewport::default(), layout).debug(attachment);

    // SAFETY: this is never run.
    unsafe {
        let mut own = OwnMemory::new(instance, physical);
        let plain: Picker = Picker::new(instance, physical, device, &mut own, &config)?;
        plain.destroy(&mut own);

        let mut memory = Counted {
            memory: own,
            read: 0,
            written: 0,
        };
        let mut picker: Picker<Counted> =
            Picker::new(instance, physical, device, &mut memory, &config)?;
        picker.grow(&mut memory, 8192_usize)?;
        let _: vk::DescriptorSetLayout = picker.set_layout();
        let _: vk::RenderPass = picker.render_pass();
        let _: [vk::ShaderModule; 2] = [picker.fragment_shader(), picker.debug_fragment_shader()];
        let _: vk::Buffer = picker.buffer();

        let ticket: Ticket = picker.request(Request::nearest((0, 0)))?;
        picker.record(commands, &pass, |draw: &Draw| {
            let Draw {
                ticket,
                index,
                area,
                debug,
                ..
            } = *draw;
            let _: (Option<Ticket>, usize, Rect, bool) = (ticket, index, area, debug);
            let _: Frustum = draw.frustum(&[[0.0_f32; 4]; 4]);
        })?;
        let _: Option<u32> = picker.highlight(ticket, frame);
        picker.bind(commands, vk::PipelineBindPoint::GRAPHICS, layout);
        picker.frame_finished(frame);
        picker.frames_lost(frame);
        match picker.poll(ticket) {
            Status::Hit(Hit {
                id,
                depth,
                pixel,
                payload,
                ..
            }) => {
                let _: (u32, f32, Pixel, [u32; 12]) = (id, depth, pixel, payload);
            }
            Status::Hits(hits) => drop::<Vec<Hit>>(hits),
            Status::Failed(error) => return Err(error),
            Status::Pending | Status::Miss => picker.cancel(ticket),
            _ => {}
        }
        picker.destroy(&mut memory);
    }
    Ok(())
}
