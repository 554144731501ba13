//! A building in millimetres: a wall with a window in it, two equal columns, and a space.

use super::{Records, reals};

struct Model {
    records: Records,
    context: String,
}

impl Model {
    fn axes(&mut self, at: [f64; 3], x: [f64; 3]) -> String {
        let point = self
            .records
            .add(format!("IFCCARTESIANPOINT({})", reals(at)));
        let [z, x] = [[0.0, 0.0, 1.0], x]
            .map(|axis| self.records.add(format!("IFCDIRECTION({})", reals(axis))));
        self.records
            .add(format!("IFCAXIS2PLACEMENT3D({point},{z},{x})"))
    }

    fn placement(&mut self, parent: &str, at: [f64; 3], x: [f64; 3]) -> String {
        let axes = self.axes(at, x);
        self.records
            .add(format!("IFCLOCALPLACEMENT({parent},{axes})"))
    }

    /// Anything with a GUID. `rest` follows its name.
    fn rooted(&mut self, class: &str, name: &str, rest: &str) -> String {
        let guid = format!("{:0>22}", self.records.0.len() + 1);
        self.records
            .add(format!("{class}('{guid}',$,{name},$,{rest})"))
    }

    /// A box that stands on the origin, with its middle there.
    fn shape(
        &mut self,
        [width, depth, height]: [f64; 3],
        color: Option<([f64; 3], f64)>,
    ) -> String {
        let profile = self.records.add(format!(
            "IFCRECTANGLEPROFILEDEF(.AREA.,$,$,{width:.1},{depth:.1})"
        ));
        let axes = self.axes([0.0; 3], [1.0, 0.0, 0.0]);
        let up = self.records.add("IFCDIRECTION((0.,0.,1.))");
        let solid = self.records.add(format!(
            "IFCEXTRUDEDAREASOLID({profile},{axes},{up},{height:.1})"
        ));
        if let Some(([red, green, blue], transparency)) = color {
            let rgb = self
                .records
                .add(format!("IFCCOLOURRGB($,{red:.2},{green:.2},{blue:.2})"));
            let shading = self.records.add(format!(
                "IFCSURFACESTYLERENDERING({rgb},{transparency:.2},$,$,$,$,$,$,.NOTDEFINED.)"
            ));
            let style = self
                .records
                .add(format!("IFCSURFACESTYLE($,.BOTH.,({shading}))"));
            self.records
                .add(format!("IFCSTYLEDITEM({solid},({style}),$)"));
        }
        let body = self.records.add(format!(
            "IFCSHAPEREPRESENTATION({},'Body','SweptSolid',({solid}))",
            self.context
        ));
        self.records
            .add(format!("IFCPRODUCTDEFINITIONSHAPE($,$,({body}))"))
    }

    fn property_set(&mut self, name: &str, values: &[(&str, &str)]) -> String {
        let single = |(key, value): &(&str, &str)| {
            self.records
                .add(format!("IFCPROPERTYSINGLEVALUE('{key}',$,{value},$)"))
        };
        let singles: Vec<_> = values.iter().map(single).collect();
        self.rooted(
            "IFCPROPERTYSET",
            &format!("'{name}'"),
            &format!("({})", singles.join(",")),
        )
    }
}

const X: [f64; 3] = [1.0, 0.0, 0.0];

/// The site and the building are each moved by so many millimetres.
pub fn house(site_at: [f64; 3], building_at: [f64; 3]) -> String {
    let mut model = Model {
        records: Records::default(),
        context: String::new(),
    };
    let world = model.axes([0.0; 3], X);
    model.context = model.records.add(format!(
        "IFCGEOMETRICREPRESENTATIONCONTEXT($,'Model',3,1.E-05,{world},$)"
    ));
    let unit = model
        .records
        .add("IFCSIUNIT(*,.LENGTHUNIT.,.MILLI.,.METRE.)");
    let units = model.records.add(format!("IFCUNITASSIGNMENT(({unit}))"));
    let mut whole = model.rooted(
        "IFCPROJECT",
        "'Project'",
        &format!("$,$,$,({}),{units}", model.context),
    );
    let mut floor = "$".to_owned();
    for (class, name, at, rest) in [
        ("IFCSITE", "'Site'", site_at, "$,$,$,$,$"),
        ("IFCBUILDING", "'House'", building_at, "$,$,$"),
        (
            "IFCBUILDINGSTOREY",
            "'Upstairs'",
            [0.0, 0.0, 3000.0],
            "3000.",
        ),
    ] {
        floor = model.placement(&floor, at, X);
        let part = model.rooted(class, name, &format!("$,{floor},$,$,.ELEMENT.,{rest}"));
        model.rooted("IFCRELAGGREGATES", "$", &format!("{whole},({part})"));
        whole = part;
    }

    let mut product = |class, name, at, x, size, color, rest| {
        let (placement, shape) = (model.placement(&floor, at, x), model.shape(size, color));
        model.rooted(class, name, &format!("$,{placement},{shape},{rest}"))
    };
    let wall = product(
        "IFCWALL",
        r"'W\X2\00E4\X0\nd'",
        [0.0; 3],
        X,
        [4000.0, 200.0, 2500.0],
        Some(([1.0, 0.5, 0.0], 0.0)),
        "'W-1',$",
    );
    let opening = product(
        "IFCOPENINGELEMENT",
        "$",
        [0.0, 0.0, 1000.0],
        X,
        [1000.0, 400.0, 1000.0],
        None,
        "$,$",
    );
    let window = product(
        "IFCWINDOW",
        "'Window'",
        [0.0, 0.0, 1000.0],
        X,
        [1000.0, 20.0, 1000.0],
        Some(([0.0, 0.0, 1.0], 0.7)),
        "$,$,$,$,$,$",
    );
    let left = product(
        "IFCCOLUMN",
        "'Left'",
        [-3000.0, 0.0, 0.0],
        X,
        [401.0, 200.0, 2500.0],
        None,
        "$,$",
    );
    let right = product(
        "IFCCOLUMN",
        "'Right'",
        [3000.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [401.0, 200.0, 2500.0],
        None,
        "$,$",
    );
    let space = product(
        "IFCSPACE",
        "'Room'",
        [0.0, 3000.0, 0.0],
        X,
        [4000.0, 4000.0, 2500.0],
        None,
        "$,.ELEMENT.,$,$",
    );
    model.rooted("IFCRELVOIDSELEMENT", "$", &format!("{wall},{opening}"));
    model.rooted("IFCRELAGGREGATES", "$", &format!("{whole},({space})"));
    model.rooted(
        "IFCRELCONTAINEDINSPATIALSTRUCTURE",
        "$",
        &format!("({wall},{window},{left},{right}),{whole}"),
    );

    let own = model.property_set(
        "Pset_WallCommon",
        &[
            ("IsExternal", "IFCBOOLEAN(.T.)"),
            ("ThermalTransmittance", "IFCREAL(0.25)"),
        ],
    );
    model.rooted("IFCRELDEFINESBYPROPERTIES", "$", &format!("({wall}),{own}"));
    let shared = model.property_set(
        "Pset_WallCommon",
        &[
            ("IsExternal", "IFCBOOLEAN(.F.)"),
            ("FireRating", "IFCLABEL('60')"),
        ],
    );
    let kind = model.rooted(
        "IFCWALLTYPE",
        "'Brick'",
        &format!("$,({shared}),$,$,$,.STANDARD."),
    );
    model.rooted("IFCRELDEFINESBYTYPE", "$", &format!("({wall}),{kind}"));
    model.records.file("IFC4")
}
