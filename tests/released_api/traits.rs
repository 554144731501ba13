//! The traits that each type implements. The compiler does the checking.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;

use vkpick::ash::vk;
use vkpick::{demo, formats, interact, pick, scene, viewer};

macro_rules! implement {
    ([$($bounds:tt)+] $($type:ty),+ $(,)?) => {
        const _: () = {
            const fn check<T: $($bounds)+>() {}
            $(check::<$type>();)+
        };
    };
}

implement!([Copy + Debug + Eq + Ord + Hash + Send + Sync + Unpin]
    vkpick::ObjectId, vkpick::Ticket,
    scene::MeshId, scene::MaterialId, scene::TextureId, scene::NodeId,
);
implement!([Copy + Debug + Eq + Hash + Send + Sync + Unpin]
    vkpick::Pixel, vkpick::Rect, vkpick::Method, pick::Ticket, scene::Topology,
    interact::Button, interact::Modifiers, interact::EventKind, interact::Target,
);
implement!([Copy + Debug + Eq + Send + Sync + Unpin]
    vkpick::SelectMode, vkpick::Highlight, pick::HostAccess, pick::Request,
    scene::Wrap, scene::Picking, demo::Demo, interact::Rotation, interact::Input,
);
implement!([Copy + Debug + PartialEq + Send + Sync + Unpin]
    vkpick::Look, pick::Frustum, pick::Hit, interact::CameraControl,
    scene::Bounds, scene::Projection, scene::Camera, scene::Ray, scene::View, scene::Section,
    scene::Alpha, scene::TextureMap, scene::Playback,
);
implement!([Copy + Debug + Send + Sync + Unpin] pick::Pass, pick::DebugAttachment, pick::Draw);
implement!([Clone + Debug + Eq + Send + Sync + Unpin]
    vkpick::Options, vkpick::Filter, vkpick::Image, vkpick::DeviceInfo, vkpick::GpuError, pick::Error,
);
implement!([Clone + Debug + PartialEq + Send + Sync + Unpin]
    vkpick::Hit, vkpick::Answer, vkpick::Query, vkpick::Region, vkpick::Masks, vkpick::Reply,
    vkpick::Volume, pick::Status, interact::Event,
    scene::Clip, scene::NamedCamera, scene::SceneError, scene::Material, scene::Primitive,
    scene::Mesh, scene::Object, scene::Node, scene::Proxy, scene::Texture,
);
implement!([Clone + Debug + Send + Sync + Unpin]
    pick::Config, pick::OwnMemory, scene::Scene, formats::Loader,
);
implement!([Debug + Send + Unpin] vkpick::Engine, vkpick::Status, pick::Picker);
implement!([Debug] vkpick::Pointer);

implement!([Default]
    vkpick::Pixel, vkpick::Method, vkpick::Filter, vkpick::Answer, vkpick::SelectMode,
    vkpick::Image, vkpick::Masks, vkpick::Options, vkpick::Pointer, vkpick::Highlight, vkpick::Look,
    scene::Camera, scene::MaterialId, scene::Scene, scene::Alpha, scene::Wrap, scene::Material,
    scene::Topology, scene::Primitive, scene::Mesh, scene::Picking, scene::Playback, scene::Node,
    formats::Loader, demo::Demo, interact::Rotation, interact::CameraControl, interact::Modifiers,
);
implement!([Display] vkpick::ObjectId, vkpick::Method);
implement!([Error + Send + Sync + 'static]
    vkpick::Error, vkpick::GpuError, pick::Error, scene::SceneError, formats::LoadError, viewer::Error,
);

implement!([From<(i32, i32)>] vkpick::Pixel);
implement!([From<vkpick::Pixel>] vkpick::Rect);
implement!([From<vkpick::Rect>] vkpick::Region, vk::Rect2D);
implement!([From<scene::Primitive>] scene::Mesh);
implement!([From<vkpick::ObjectId> + From<scene::NodeId>] interact::Target);
implement!([From<vk::Result>] pick::Error);
implement!([From<scene::SceneError> + From<formats::LoadError>] vkpick::Error);
implement!([From<vkpick::GpuError> + From<pick::Error>] vkpick::Error);
implement!([From<vkpick::Error> + From<scene::SceneError>] viewer::Error);

implement!([pick::Memory<Block = vk::DeviceMemory>] pick::OwnMemory);
implement!([pick::Memory] gpu_allocator::vulkan::Allocator);
