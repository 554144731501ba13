//! What a shader reads of a pick, and for how long.

use ash::vk;
use vkpick::Pixel;
use vkpick::pick::{Error, Request};

use crate::embed::gpu::Buffer;
use crate::rig::{self, Frame, OWN, Rig, Setup, ids, row};

/// A dispatch of `probe.comp`, which reads the pick buffer through a descriptor of its own.
struct Probe(Buffer);

impl Probe {
    fn record(rig: &Rig, frame: Frame, slot: u32, id: u32) -> Self {
        let (gpu, device, raw) = (rig.gpu, &rig.gpu.device, frame.commands.raw);
        let (ty, compute) = (
            vk::DescriptorType::STORAGE_BUFFER,
            vk::ShaderStageFlags::COMPUTE,
        );
        let answer = gpu
            .buffer(&[0xff; 64], vk::BufferUsageFlags::STORAGE_BUFFER)
            .unwrap();
        let binding = vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(ty)
            .descriptor_count(1)
            .stage_flags(compute);
        let (bindings, sizes) = (
            [binding, binding.binding(1)],
            [vk::DescriptorPoolSize {
                ty,
                descriptor_count: 2,
            }],
        );
        let buffers = [rig.picker.buffer(), answer.raw].map(|buffer| vk::DescriptorBufferInfo {
            buffer,
            offset: 0,
            range: vk::WHOLE_SIZE,
        });
        // SAFETY: the objects are new and suit the shader, and the frame is recording.
        unsafe {
            let set_layout = device.create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
                None,
            );
            let set_layouts = [gpu.own(
                set_layout.unwrap(),
                ash::Device::destroy_descriptor_set_layout,
            )];
            let pool = device.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default()
                    .max_sets(1)
                    .pool_sizes(&sizes),
                None,
            );
            let pool = gpu.own(pool.unwrap(), ash::Device::destroy_descriptor_pool);
            let sets = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool)
                .set_layouts(&set_layouts);
            let sets = device.allocate_descriptor_sets(&sets).unwrap();
            let write = vk::WriteDescriptorSet::default()
                .dst_set(sets[0])
                .descriptor_type(ty);
            device.update_descriptor_sets(
                &[
                    write.buffer_info(&buffers[..1]),
                    write.dst_binding(1).buffer_info(&buffers[1..]),
                ],
                &[],
            );

            let layout = gpu.layout(&set_layouts, 8).unwrap();
            let module = gpu.shader(&rig::spirv("probe.comp")).unwrap();
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(compute)
                .module(module)
                .name(c"main");
            let info = [vk::ComputePipelineCreateInfo::default()
                .stage(stage)
                .layout(layout)];
            let pipeline = device
                .create_compute_pipelines(vk::PipelineCache::null(), &info, None)
                .unwrap()[0];

            device.cmd_bind_pipeline(
                raw,
                vk::PipelineBindPoint::COMPUTE,
                gpu.own(pipeline, ash::Device::destroy_pipeline),
            );
            device.cmd_bind_descriptor_sets(
                raw,
                vk::PipelineBindPoint::COMPUTE,
                layout,
                0,
                &sets,
                &[],
            );
            device.cmd_push_constants(
                raw,
                layout,
                vk::ShaderStageFlags::ALL,
                0,
                bytemuck::bytes_of(&[slot, id]),
            );
            device.cmd_dispatch(raw, 1, 1, 1);
            gpu.show_host(
                raw,
                vk::PipelineStageFlags::COMPUTE_SHADER,
                vk::AccessFlags::SHADER_WRITE,
            );
        }
        Self(answer)
    }

    /// Whether the pick hit, whether it hit the ID, and its payload. The frame must have finished.
    fn answer(&self) -> (bool, bool, [u32; 12]) {
        // SAFETY: the mapping lives as long as the device, and the GPU is done with it.
        let words: [u32; 16] = bytemuck::pod_read_unaligned(unsafe { &*self.0.bytes });
        (words[0] == 1, words[1] == 1, words[4..].try_into().unwrap())
    }
}

#[test]
fn shaders_read_picks_in_the_same_frame_also_between_two_pick_passes() {
    rig::each(OWN, &row(), |rig| {
        let frame = rig.begin();
        let probes = [((5, 0), 105), ((6, 0), 105), ((5, 9), 0)].map(|(at, id)| {
            let ticket = rig.picker.request(Request::nearest(at)).unwrap();
            rig.record(frame);
            let slot = rig.picker.highlight(ticket, frame.number).unwrap();
            Probe::record(rig, frame, slot, id)
        });
        rig.submit(frame);
        rig.finish(frame);
        assert_eq!(
            probes[0].answer(),
            (true, true, row()[5].payload(Pixel::new(5, 0)))
        );
        assert!(matches!(probes[1].answer(), (true, false, _)));
        assert!(
            matches!(probes[2].answer(), (false, false, _)),
            "a miss is not a hit on ID 0"
        );
    });
}

#[test]
fn shaders_read_the_closest_object_in_the_same_frame() {
    rig::each(OWN, &row(), |rig| {
        rig.reserve_regions(100);
        let frame = rig.begin();
        let probes = [(5, 3), (5, 4)].map(|at| {
            let ticket = rig.picker.request(Request::closest(at, 3)).unwrap();
            rig.record(frame);
            let slot = rig.picker.highlight(ticket, frame.number).unwrap();
            Probe::record(rig, frame, slot, 105)
        });
        rig.submit(frame);
        rig.finish(frame);
        assert_eq!(probes[0].answer(), (true, true, [0; 12]));
        assert_eq!(probes[1].answer(), (false, false, [0; 12]));
    });
}

#[test]
fn a_highlight_outlives_the_poll_of_its_ticket() {
    rig::each(
        Setup {
            adjust: |config| config.buffer_bytes(64),
            ..OWN
        },
        &row(),
        |rig| {
            let ticket = rig.picker.request(Request::nearest((5, 0))).unwrap();
            rig.run();
            let later = rig.begin();
            let slot = rig.picker.highlight(ticket, later.number).unwrap();
            let probe = Probe::record(rig, later, slot, 105);
            assert_eq!(ids(rig.picker.poll(ticket)), [105]);
            assert_eq!(rig.picker.highlight(ticket, later.number), None);
            assert_eq!(
                rig.picker.request(Request::nearest((6, 0))),
                Err(Error::BufferFull { bytes: 64 })
            );
            rig.submit(later);
            rig.finish(later);
            assert!(probe.answer().1);
            assert_eq!(
                rig.nearest((6, 9)),
                None,
                "the slot is clean for its next ticket"
            );
        },
    );
}

#[test]
fn only_a_recorded_nearest_pick_has_a_slot() {
    rig::each(OWN, &row(), |rig| {
        let requests = [
            Request::nearest((5, 0)),
            Request::all((5, 0), 1),
            Request::rect(Pixel::new(5, 0).into()),
        ];
        let tickets = requests.map(|request| rig.picker.request(request).unwrap());
        assert_eq!(rig.picker.highlight(tickets[0], 1), None);
        rig.launch();
        assert_eq!(
            tickets.map(|ticket| rig.picker.highlight(ticket, 1).is_some()),
            [true, false, false]
        );
    });
}
