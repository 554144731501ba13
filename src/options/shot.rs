//! The camera and pose options, which are also the keys of a line of `--views`.

use anyhow::{Context, Result, ensure};
use glam::{DMat3, DVec2, DVec3};
use serde::{Deserialize, Deserializer, Serialize};

use super::values;
use vkpick::scene::{Bounds, Camera, Projection, Scene, Section, View};

const DEFAULT_SIZE: [u32; 2] = [1280, 720];

#[derive(Clone, Debug, Default, PartialEq, clap::Args, Deserialize, Serialize)]
#[command(next_help_heading = "Camera and pose")]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "an object of camera and pose options"
)]
pub struct Shot {
    /// The image's size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub size: Option<[u32; 2]>,
    /// Where the camera is
    #[arg(long, value_name = "X,Y,Z", value_parser = values::numbers::<3>, allow_hyphen_values = true)]
    eye: Option<[f64; 3]>,
    /// A point that the camera looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = values::numbers::<3>, allow_hyphen_values = true)]
    target: Option<[f64; 3]>,
    /// Which way is up; 0,0,1 alone frames a Z-up model [default: the file's, else 0,1,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::numbers::<3>, allow_hyphen_values = true)]
    pub up: Option<[f64; 3]>,
    /// The vertical field of view [default: 45]
    #[arg(long, value_name = "DEG", value_parser = values::number, allow_hyphen_values = true)]
    fov: Option<f64>,
    /// Use parallel rays, and show this many world units from top to bottom
    #[arg(long, value_name = "HEIGHT", value_parser = values::number, allow_hyphen_values = true)]
    ortho: Option<f64>,
    /// Use an OpenCV pinhole camera
    #[arg(long, value_name = "FX,FY,CX,CY", value_parser = values::numbers::<4>, allow_hyphen_values = true)]
    intrinsics: Option<[f64; 4]>,
    /// With --intrinsics: OpenCV's camera-from-world rotation, row by row, and translation; --up then only sets the sky
    #[arg(long, value_name = "R11,...,R33,TX,TY,TZ", value_parser = values::numbers::<12>, allow_hyphen_values = true)]
    extrinsics: Option<[f64; 12]>,
    /// Use one of the scene's cameras, counted from 0 [default: its first, else a view of everything]
    #[arg(long, value_name = "N")]
    camera: Option<usize>,
    /// Pose the scene at this time; clips loop [default: the rest pose]
    #[arg(long, value_name = "SECONDS", value_parser = values::number, allow_hyphen_values = true)]
    pub time: Option<f64>,
    /// The clip to play, or all at once [default: the first]
    #[arg(long, value_name = "N|NAME|all")]
    #[serde(deserialize_with = "name_or_number")]
    pub animation: Option<String>,
    /// Cut away every point p with N·p > D; up to four times
    #[arg(long, value_name = "NX,NY,NZ,D", value_parser = values::numbers::<4>, allow_hyphen_values = true)]
    #[serde(deserialize_with = "planes")]
    section: Option<Vec<[f64; 4]>>,
    /// Cut away all that is outside the box between two corners
    #[arg(long, value_name = "X0,Y0,Z0,X1,Y1,Z1", value_parser = values::numbers::<6>, allow_hyphen_values = true)]
    #[serde(rename = "section-box", alias = "section_box")]
    section_box: Option<[f64; 6]>,
    /// Fill each object's cut with a face, which is drawn and picked as that object
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub cap: Option<bool>,
}

/// What `--animation` calls the scene's choice of clips: a name if that finds the clip again, and else a number.
fn clip_name(scene: &Scene) -> Option<String> {
    if scene.plays_all_clips() {
        return Some("all".into());
    }
    let clip = scene.clip()?;
    let name = &scene.clips()[clip].name;
    let is_unique = !name.is_empty() && scene.find_clip(name) == Ok(clip);
    Some(if is_unique {
        name.clone()
    } else {
        clip.to_string()
    })
}

fn name_or_number<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "\"animation\" must be a clip's name or number")]
    enum Clip {
        Name(String),
        Number(u32),
    }
    Ok(Option::deserialize(from)?.map(|clip| match clip {
        Clip::Name(name) => name,
        Clip::Number(number) => number.to_string(),
    }))
}

fn planes<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<[f64; 4]>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(
        untagged,
        expecting = "\"section\" must be four numbers, or a list of such planes"
    )]
    enum Planes {
        One([f64; 4]),
        Many(Vec<[f64; 4]>),
    }
    Ok(Option::deserialize(from)?.map(|planes| match planes {
        Planes::One(plane) => vec![plane],
        Planes::Many(planes) => planes,
    }))
}

impl Shot {
    /// The options that give this view, and the scene's pose and cuts. `sky` is the world's up axis.
    pub fn of(view: &View, scene: &Scene, sky: DVec3) -> Self {
        let camera = view.camera();
        // `up` also sets the light and the grid, so a level camera gives the world's axis rather than its own.
        let mut level = *camera;
        level.up = sky;
        let is_level = level.axes()[0].abs_diff_eq(camera.axes()[0], 1e-6);
        let plane = |cut: &Section| cut.normal.extend(cut.distance).to_array();
        let planes: Vec<_> = scene.sections().iter().map(plane).collect();
        let corners = |Bounds { min, max }| [min.x, min.y, min.z, max.x, max.y, max.z];
        let mut shot = Self {
            size: Some(view.size()),
            eye: Some(camera.eye.into()),
            target: Some(camera.target.into()),
            up: Some(if is_level { sky } else { camera.up }.into()),
            time: scene.time(),
            animation: clip_name(scene),
            section: Some(planes).filter(|planes| !planes.is_empty()),
            section_box: scene.section_box().map(corners),
            ..Self::default()
        };
        shot.cap = shot.has_cuts().then(|| scene.has_caps());
        if let Projection::Perspective { fov_degrees } = camera.projection {
            shot.fov = Some(fov_degrees);
        } else if let Projection::Orthographic { height } = camera.projection {
            shot.ortho = Some(height);
        } else if let Projection::Intrinsics { focal, centre } = camera.projection {
            shot.intrinsics = Some([focal.x, focal.y, centre.x, centre.y]);
        }
        shot
    }

    fn has_cuts(&self) -> bool {
        self.section.is_some() || self.section_box.is_some()
    }

    /// This shot, with what it leaves open taken from `base`.
    pub fn or(self, base: &Self) -> Self {
        let mut base = base.clone();
        if self.lens().is_some() {
            (base.fov, base.ortho, base.intrinsics) = (None, None, None);
        }
        if self.camera.is_some() || self.extrinsics.is_some() {
            (base.eye, base.target) = (None, None);
        }
        if self.eye.is_some() || self.extrinsics.is_some() {
            base.camera = None;
        }
        if self.eye.is_some() || self.camera.is_some() {
            base.extrinsics = None;
        }
        Self {
            size: self.size.or(base.size),
            eye: self.eye.or(base.eye),
            target: self.target.or(base.target),
            up: self.up.or(base.up),
            fov: self.fov.or(base.fov),
            ortho: self.ortho.or(base.ortho),
            intrinsics: self.intrinsics.or(base.intrinsics),
            extrinsics: self.extrinsics.or(base.extrinsics),
            camera: self.camera.or(base.camera),
            time: self.time.or(base.time),
            animation: self.animation.or(base.animation),
            section: self.section.or(base.section),
            section_box: self.section_box.or(base.section_box),
            cap: self.cap.or(base.cap),
        }
    }

    /// Checks all that does not depend on the scene.
    pub fn check(&self) -> Result<()> {
        let lenses = [
            self.fov.is_some(),
            self.ortho.is_some(),
            self.intrinsics.is_some(),
        ];
        ensure!(
            lenses.iter().filter(|&&given| given).count() <= 1,
            "choose one of --fov, --ortho and --intrinsics"
        );
        ensure!(
            self.eye.is_some() == self.target.is_some(),
            "--eye and --target go together: give both"
        );
        ensure!(
            self.eye.is_none() || self.camera.is_none(),
            "choose either --camera, or --eye and --target"
        );
        ensure!(
            self.extrinsics.is_none() || (self.eye.is_none() && self.camera.is_none()),
            "--extrinsics places the camera, so leave out --eye, --target and --camera"
        );
        ensure!(
            self.given_up()
                .is_none_or(|up| up.try_normalize().is_some())
                || self.extrinsics.is_none(),
            "--up must not be zero"
        );
        let placed = self.adjusted(self.placed().unwrap_or_default());
        View::new(self.calibrated()?.unwrap_or(placed), self.size())?;
        self.cut(&mut Scene::new())
    }

    /// Checks that the scene has the clip and the camera.
    pub fn check_against(&self, scene: &Scene) -> Result<()> {
        self.clip(scene).and(self.own_camera(scene)).map(drop)
    }

    pub fn size(&self) -> [u32; 2] {
        self.size.unwrap_or(DEFAULT_SIZE)
    }

    /// Which way is up, if the options say.
    pub fn given_up(&self) -> Option<DVec3> {
        self.up.map(DVec3::from)
    }

    pub fn up(&self, scene: &Scene) -> DVec3 {
        self.given_up().or(scene.up()).unwrap_or(DVec3::Y)
    }

    /// Whether two shots differ only in their camera and size.
    pub fn has_pose_and_sky_of(&self, other: &Self) -> bool {
        let has_same_pose = self.time == other.time && self.animation == other.animation;
        let has_same_cuts = self.section == other.section
            && self.section_box == other.section_box
            && self.cap == other.cap;
        has_same_pose && has_same_cuts && self.up == other.up
    }

    /// Sets the scene's clip, time and section planes.
    pub fn pose(&self, scene: &mut Scene) -> Result<()> {
        if self.wants_all_clips(scene) {
            scene.play_all_clips();
        } else {
            scene.set_clip(self.clip(scene)?)?;
        }
        scene.set_time(self.time);
        self.cut(scene)
    }

    fn cut(&self, scene: &mut Scene) -> Result<()> {
        scene.set_sections(&self.sections())?;
        let corners = |numbers: [f64; 6]| {
            Bounds::of(numbers.as_chunks().0.iter().copied().map(DVec3::from_array))
        };
        scene.set_section_box(self.section_box.map(corners))?;
        scene.set_caps(self.cap.unwrap_or(false));
        Ok(())
    }

    /// The camera for a posed scene, in an image of `size`.
    pub fn camera(&self, scene: &Scene, size: [u32; 2]) -> Result<Camera> {
        if let Some(camera) = self.calibrated()? {
            return Ok(camera);
        }
        let own = self.own_camera(scene)?;
        let overview = || {
            let bounds = scene.bounds();
            self.adjusted(Camera::overview(bounds, self.up(scene), size))
                .framing(bounds, size)
        };
        let placed = self.placed().map(|mut camera| {
            camera.up = self.up(scene);
            camera
        });
        Ok(self.adjusted(placed.or(own).unwrap_or_else(overview)))
    }

    pub fn view(&self, scene: &Scene) -> Result<View> {
        Ok(View::new(self.camera(scene, self.size())?, self.size())?)
    }

    fn own_camera(&self, scene: &Scene) -> Result<Option<Camera>> {
        let cameras = scene.cameras();
        let own = match self.camera {
            Some(number) => Some(cameras.get(number).with_context(|| match cameras.len() {
                0 => format!("there is no camera {number}: the scene has none"),
                count => {
                    format!("there is no camera {number}: the scene has {count}, counted from 0")
                }
            })?),
            None => cameras.first().filter(|_| self.up.is_none()),
        };
        Ok(own.map(|own| own.camera))
    }

    /// A clip that is itself called "all" comes first.
    fn wants_all_clips(&self, scene: &Scene) -> bool {
        self.animation.as_deref() == Some("all") && scene.find_clip("all").is_err()
    }

    fn clip(&self, scene: &Scene) -> Result<Option<usize>> {
        if self.wants_all_clips(scene) {
            return Ok(None);
        }
        Ok(self
            .animation
            .as_deref()
            .map(|clip| scene.find_clip(clip))
            .transpose()?)
    }

    /// The camera of `--extrinsics`.
    fn calibrated(&self) -> Result<Option<Camera>> {
        let Some([rotation @ .., x, y, z]) = self.extrinsics else {
            return Ok(None);
        };
        let [fx, fy, cx, cy] = self.intrinsics.context("--extrinsics needs --intrinsics")?;
        let from_rows = |rows| DMat3::from_cols_array(&rows).transpose();
        let intrinsics = from_rows([fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0]);
        Ok(Some(Camera::from_opencv(
            intrinsics,
            from_rows(rotation),
            DVec3::new(x, y, z),
        )?))
    }

    fn placed(&self) -> Option<Camera> {
        Some(Camera::look_at(self.eye?, self.target?))
    }

    fn adjusted(&self, mut camera: Camera) -> Camera {
        camera.up = self.given_up().unwrap_or(camera.up);
        camera.projection = self.lens().unwrap_or(camera.projection);
        camera
    }

    fn lens(&self) -> Option<Projection> {
        let pinhole = |[fx, fy, cx, cy]: [f64; 4]| Projection::Intrinsics {
            focal: DVec2::new(fx, fy),
            centre: DVec2::new(cx, cy),
        };
        let perspective = self
            .fov
            .map(|fov_degrees| Projection::Perspective { fov_degrees });
        let parallel = self.ortho.map(|height| Projection::Orthographic { height });
        perspective.or(parallel).or(self.intrinsics.map(pinhole))
    }

    fn sections(&self) -> Vec<Section> {
        let section = |&[x, y, z, distance]: &[f64; 4]| Section {
            normal: DVec3::new(x, y, z),
            distance,
        };
        self.section.iter().flatten().map(section).collect()
    }
}
