//! The binary chunk. Each array is kept as a recipe, which is followed only when the file is written.

use std::cell::LazyCell;
use std::io::{self, Write};

use bytemuck::Pod;
use serde_json::{Value, json};

/// A number that an accessor can hold.
pub(super) trait Component: Pod {
    const CODE: u32;
}

impl Component for u8 {
    const CODE: u32 = 5121;
}

impl Component for u16 {
    const CODE: u32 = 5123;
}

impl Component for u32 {
    const CODE: u32 = 5125;
}

impl Component for f32 {
    const CODE: u32 = 5126;
}

/// What an accessor is read as.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Indices,
    Attribute,
    /// An attribute whose whole numbers stand for 0 to 1.
    Fractions,
    Other,
}

type Recipe<'a> = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + 'a>;

/// The least and the greatest of each component.
type Bounds<'a> = LazyCell<[Vec<f32>; 2], Box<dyn FnOnce() -> [Vec<f32>; 2] + 'a>>;

struct View<'a> {
    offset: u64,
    length: u64,
    usage: Usage,
    recipe: Recipe<'a>,
}

struct Accessor<'a> {
    view: usize,
    component: u32,
    width: usize,
    count: usize,
    /// Finding them reads the whole array, which a file that is too large is spared.
    bounds: Option<Bounds<'a>>,
}

#[derive(Default)]
pub(super) struct Binary<'a> {
    views: Vec<View<'a>>,
    accessors: Vec<Accessor<'a>>,
    length: u64,
}

impl<'a> Binary<'a> {
    /// A multiple of 4, as is every view's offset.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// Adds a view of these bytes, and returns its index.
    pub fn add_bytes(&mut self, bytes: Vec<u8>) -> usize {
        let length = bytes.len() as u64;
        let recipe = move |out: &mut dyn Write| out.write_all(&bytes);
        self.add_view(Usage::Other, length, Box::new(recipe))
    }

    /// Adds an accessor of the `count` elements that `elements` yields, and returns its index.
    pub fn add<C: Component, const N: usize, I: Iterator<Item = [C; N]>>(
        &mut self,
        usage: Usage,
        count: usize,
        elements: impl Fn() -> I + 'a,
    ) -> usize {
        const ELEMENTS_PER_WRITE: usize = 8192;
        let recipe = move |out: &mut dyn Write| {
            let mut elements = elements();
            let mut batch = Vec::new();
            let mut written = 0;
            while written < count {
                batch.clear();
                batch.extend(elements.by_ref().take(ELEMENTS_PER_WRITE));
                assert!(!batch.is_empty(), "an array is as long as was planned");
                out.write_all(bytemuck::cast_slice(batch.as_flattened()))?;
                written += batch.len();
            }
            Ok(())
        };
        let length = count as u64 * size_of::<[C; N]>() as u64;
        let view = self.add_view(usage, length, Box::new(recipe));
        self.accessors.push(Accessor {
            view,
            component: C::CODE,
            width: N,
            count,
            bounds: None,
        });
        self.accessors.len() - 1
    }

    /// The same with a minimum and a maximum, which glTF demands of positions and of key times.
    pub fn add_bounded<const N: usize, I: Iterator<Item = [f32; N]>>(
        &mut self,
        usage: Usage,
        count: usize,
        elements: impl Fn() -> I + Clone + 'a,
    ) -> usize {
        let accessor = self.add(usage, count, elements.clone());
        let find = move || {
            let mut min = [f32::INFINITY; N];
            let mut max = [f32::NEG_INFINITY; N];
            for element in elements() {
                for axis in 0..N {
                    min[axis] = min[axis].min(element[axis]);
                    max[axis] = max[axis].max(element[axis]);
                }
            }
            [min.to_vec(), max.to_vec()]
        };
        self.accessors[accessor].bounds = Some(LazyCell::new(Box::new(find)));
        accessor
    }

    /// Adds an accessor of numbers that the scene does not hold in this form, `N` to an element.
    pub fn add_owned<C: Component, const N: usize>(&mut self, elements: Vec<[C; N]>) -> usize {
        let elements = std::rc::Rc::new(elements);
        let count = elements.len();
        self.add(Usage::Other, count, move || {
            let elements = elements.clone();
            (0..count).map(move |index| elements[index])
        })
    }

    fn add_view(&mut self, usage: Usage, length: u64, recipe: Recipe<'a>) -> usize {
        self.views.push(View {
            offset: self.length,
            length,
            usage,
            recipe,
        });
        self.length += length.next_multiple_of(4);
        self.views.len() - 1
    }

    pub fn views_json(&self) -> impl Iterator<Item = Value> {
        const ARRAY_BUFFER: u32 = 34962;
        const ELEMENT_ARRAY_BUFFER: u32 = 34963;
        self.views.iter().map(|view| {
            let mut json =
                json!({"buffer": 0, "byteOffset": view.offset, "byteLength": view.length});
            match view.usage {
                Usage::Indices => json["target"] = ELEMENT_ARRAY_BUFFER.into(),
                Usage::Attribute | Usage::Fractions => json["target"] = ARRAY_BUFFER.into(),
                Usage::Other => {}
            }
            json
        })
    }

    pub fn accessors_json(&self) -> impl Iterator<Item = Value> {
        self.accessors.iter().map(|accessor| {
            let shape = match accessor.width {
                1 => "SCALAR".into(),
                16 => "MAT4".into(),
                width => format!("VEC{width}"),
            };
            let mut json = json!({
                "bufferView": accessor.view,
                "componentType": accessor.component,
                "count": accessor.count,
                "type": shape,
            });
            if self.views[accessor.view].usage == Usage::Fractions {
                json["normalized"] = true.into();
            }
            if let Some([min, max]) = accessor.bounds.as_deref() {
                json["min"] = json!(min);
                json["max"] = json!(max);
            }
            json
        })
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        for view in &self.views {
            (view.recipe)(out)?;
            let padding = view.length.next_multiple_of(4) - view.length;
            out.write_all(&[0; 3][..padding as usize])?;
        }
        Ok(())
    }
}
