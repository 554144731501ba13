//! Engines under validation, and comparisons of whole images.

use std::collections::BTreeMap;
use std::sync::Mutex;

use vkpick::scene::{Camera, Scene, View};
use vkpick::{Answer, Engine, Highlight, Look, Method, Options, Pixel, Query, ViewportId};

pub const SIZE: [u32; 2] = [64, 48];

pub fn options() -> Options {
    let mut options = Options::default();
    options.validate = true;
    options
}

/// A software driver takes seconds over an engine's shaders, which is most of what a test costs. So tests hand their
/// engines on. Those that measure memory or look for leaks make their own, and finish them.
static SPARE: Mutex<Vec<(Options, Engine)>> = Mutex::new(Vec::new());
/// An engine's compiled shaders take up to some hundreds of MiB.
const MOST_SPARE: usize = 10;
/// The options of each engine that is lent, by its viewport.
static LENT: Mutex<BTreeMap<ViewportId, Options>> = Mutex::new(BTreeMap::new());

pub fn engine(scene: Scene, camera: Camera) -> Engine {
    shared_engine(scene, camera, options())
}

/// One that another test may have used. [`hand_on`] ends its use.
pub fn shared_engine(scene: Scene, camera: Camera, options: Options) -> Engine {
    let spare = SPARE
        .lock()
        .unwrap()
        .extract_if(.., |(own, _)| *own == options)
        .next();
    let mut engine = spare.map_or_else(
        || Engine::with_options(Scene::new(), options.clone()),
        |(_, engine)| engine,
    );
    engine.set_scene(scene);
    engine.set_view(View::new(camera, SIZE).unwrap());
    LENT.lock().unwrap().insert(engine.viewport(), options);
    engine
}

/// Fails on any validation error so far. An engine that is the test's own is finished.
pub fn hand_on(mut engine: Engine) {
    let Some(options) = LENT.lock().unwrap().remove(&engine.viewport()) else {
        return engine.finish().unwrap();
    };
    engine.set_scene(Scene::new());
    *engine.look_mut() = Look::default();
    engine.prepare(Method::Ssbo).unwrap();
    let mut spare = SPARE.lock().unwrap();
    spare.push((options, engine));
    if spare.len() > MOST_SPARE {
        let (_, longest_unused) = spare.remove(0);
        drop(spare);
        longest_unused.finish().unwrap();
    }
}

pub fn own_engine(scene: Scene, camera: Camera) -> Engine {
    engine_with(scene, camera, options())
}

pub fn engine_with(scene: Scene, camera: Camera, options: Options) -> Engine {
    let mut engine = Engine::with_options(scene, options);
    engine.set_size(SIZE).unwrap();
    engine.set_camera(camera).unwrap();
    engine
}

/// Looks down -Z at the origin.
pub fn front() -> Camera {
    Camera::look_at([0.0, 0.0, 10.0], [0.0; 3])
}

pub fn pixels(engine: &Engine) -> Vec<Pixel> {
    engine.view().rect().pixels().collect()
}

pub fn id_of(answer: &Answer) -> u32 {
    answer.hit().map_or(0, |hit| hit.id.get())
}

pub fn pick_everywhere(engine: &mut Engine, query: impl Fn(Query) -> Query) -> Vec<Answer> {
    let queries: Vec<_> = pixels(engine)
        .into_iter()
        .map(Query::pixel)
        .map(query)
        .collect();
    // A batch this small always takes the pick pass. A larger one may be answered from the frame that it is to check.
    let batches = queries
        .chunks(64)
        .map(|batch| engine.pick_many(batch).unwrap());
    batches.flatten().collect()
}

pub fn picked_ids(engine: &mut Engine, method: Method) -> Vec<u32> {
    pick_everywhere(engine, |query| query.method(method))
        .iter()
        .map(id_of)
        .collect()
}

/// Asks for every `step`th pixel without waiting in between, and checks each against the mask.
pub fn assert_requests_match(engine: &mut Engine, mask: &[u32], step: usize) {
    let all = pixels(engine).into_iter().step_by(step);
    let tickets: Vec<_> = all
        .map(|pixel| {
            engine
                .request(&Query::pixel(pixel), Highlight::None)
                .unwrap()
        })
        .collect();
    let found: Vec<_> = tickets
        .into_iter()
        .map(|ticket| id_of(&engine.wait(ticket).unwrap().answer))
        .collect();
    assert_same(
        "requests",
        &found,
        &mask.iter().copied().step_by(step).collect::<Vec<_>>(),
    );
}

#[track_caller]
pub fn assert_same(what: &str, found: &[u32], wanted: &[u32]) {
    assert_eq!(found.len(), wanted.len());
    let wrong: Vec<_> = (0..found.len())
        .filter(|&index| found[index] != wanted[index])
        .collect();
    if let Some(&first) = wrong.first() {
        panic!(
            "{what}: {} wrong, the first at {first}: {} for {}",
            wrong.len(),
            found[first],
            wanted[first]
        );
    }
}

pub fn distinct(ids: impl IntoIterator<Item = u32>) -> Vec<u32> {
    let mut ids: Vec<_> = ids.into_iter().filter(|&id| id != 0).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}

/// The default pick equals the main pass's ID at every pixel, and the picture holds enough for that to mean something.
#[track_caller]
pub fn assert_exact(engine: &mut Engine, least_objects: usize) -> Vec<u32> {
    let mask = engine.ids().unwrap();
    let seen = distinct(mask.iter().copied()).len();
    assert!(seen >= least_objects, "only {seen} objects are in view");
    assert_same("ssbo", &picked_ids(engine, Method::Ssbo), &mask);
    mask
}

pub fn changed_pixels(a: &vkpick::Image, b: &vkpick::Image) -> Vec<bool> {
    a.rgba
        .chunks(4)
        .zip(b.rgba.chunks(4))
        .map(|(a, b)| a != b)
        .collect()
}

/// Decodes sRGB.
pub fn light_of(byte: u8) -> f32 {
    match f32::from(byte) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    }
}

pub fn numbers(ids: &[vkpick::ObjectId]) -> Vec<u32> {
    ids.iter().map(|id| id.get()).collect()
}
