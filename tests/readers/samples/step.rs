//! An assembly in millimetres: a red bolt that is placed twice, and a plate of two solids.

use super::{Records, reals};

struct Model {
    records: Records,
    context: String,
    application: String,
}

/// Its definition, and its shape.
type Product = (String, String);

impl Model {
    fn point(&mut self, at: [f64; 3]) -> String {
        self.records
            .add(format!("CARTESIAN_POINT('',{})", reals(at)))
    }

    fn axes(&mut self, at: [f64; 3], z: [f64; 3], x: [f64; 3]) -> String {
        let point = self.point(at);
        let [z, x] = [z, x].map(|axis| self.records.add(format!("DIRECTION('',{})", reals(axis))));
        self.records
            .add(format!("AXIS2_PLACEMENT_3D('',{point},{z},{x})"))
    }

    fn cuboid(&mut self, corners: [[f64; 3]; 2]) -> String {
        let at = |corner: usize| [0, 1, 2].map(|axis| corners[corner >> axis & 1][axis]);
        let points: Vec<_> = (0..8).map(|corner| self.point(at(corner))).collect();
        let mut faces = Vec::new();
        for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
            let (first, u, v) = (side << axis, 1 << ((axis + 1) % 3), 1 << ((axis + 2) % 3));
            let mut ring = [first, first + u, first + u + v, first + v];
            let (mut normal, mut along) = ([0.0; 3], [0.0; 3]);
            normal[axis] = 2.0 * side as f64 - 1.0;
            along[(axis + 1) % 3] = 1.0;
            if side == 0 {
                ring.reverse();
            }
            let ring = self.records.add(format!(
                "POLY_LOOP('',({}))",
                ring.map(|corner| &*points[corner]).join(",")
            ));
            let bound = self.records.add(format!("FACE_OUTER_BOUND('',{ring},.T.)"));
            let axes = self.axes(at(first), normal, along);
            let plane = self.records.add(format!("PLANE('',{axes})"));
            faces.push(
                self.records
                    .add(format!("FACE_SURFACE('',({bound}),{plane},.T.)")),
            );
        }
        let shell = self
            .records
            .add(format!("CLOSED_SHELL('',({}))", faces.join(",")));
        self.records.add(format!("FACETED_BREP('',{shell})"))
    }

    fn product(&mut self, name: &str, kind: &str, items: &[&str]) -> Product {
        let Self {
            records,
            context,
            application,
        } = self;
        let field = records.add(format!("PRODUCT_CONTEXT('',{application},'mechanical')"));
        let product = records.add(format!("PRODUCT('{name}','{name}','',({field}))"));
        let version = records.add(format!("PRODUCT_DEFINITION_FORMATION('','',{product})"));
        let stage = records.add(format!(
            "PRODUCT_DEFINITION_CONTEXT('part definition',{application},'design')"
        ));
        let definition = records.add(format!("PRODUCT_DEFINITION('design','',{version},{stage})"));
        let property = records.add(format!("PRODUCT_DEFINITION_SHAPE('','',{definition})"));
        let shape = records.add(format!("{kind}('',({}),{context})", items.join(",")));
        records.add(format!(
            "SHAPE_DEFINITION_REPRESENTATION({property},{shape})"
        ));
        (definition, shape)
    }

    fn place(&mut self, name: &str, whole: &Product, part: &Product, [from, to]: [&str; 2]) {
        let records = &mut self.records;
        let usage = records.add(format!(
            "NEXT_ASSEMBLY_USAGE_OCCURRENCE('{name}','{name}','',{},{},$)",
            whole.0, part.0
        ));
        let property = records.add(format!("PRODUCT_DEFINITION_SHAPE('','',{usage})"));
        let transform = records.add(format!("ITEM_DEFINED_TRANSFORMATION('','',{from},{to})"));
        let relation = records.add(format!(
            "(REPRESENTATION_RELATIONSHIP('','',{},{})REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION({transform})SHAPE_REPRESENTATION_RELATIONSHIP())",
            part.1, whole.1
        ));
        records.add(format!(
            "CONTEXT_DEPENDENT_SHAPE_REPRESENTATION({relation},{property})"
        ));
    }

    fn paint_red(&mut self, solid: &str) {
        let mut style = self.records.add("COLOUR_RGB('',1.,0.,0.)");
        for wrapper in [
            "FILL_AREA_STYLE_COLOUR('',@)",
            "FILL_AREA_STYLE('',(@))",
            "SURFACE_STYLE_FILL_AREA(@)",
            "SURFACE_SIDE_STYLE('',(@))",
            "SURFACE_STYLE_USAGE(.BOTH.,@)",
            "PRESENTATION_STYLE_ASSIGNMENT((@))",
            &format!("STYLED_ITEM('',(@),{solid})"),
            &format!(
                "MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION('',(@),{})",
                self.context
            ),
        ] {
            style = self.records.add(wrapper.replace('@', &style));
        }
    }
}

pub fn assembly() -> String {
    const X: [f64; 3] = [1.0, 0.0, 0.0];
    const Z: [f64; 3] = [0.0, 0.0, 1.0];
    let mut records = Records::default();
    let application = records.add("APPLICATION_CONTEXT('automotive design')");
    let length = records.add("(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.MILLI.,.METRE.))");
    let angle = records.add("(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))");
    let context = records.add(format!("(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT(({length},{angle}))REPRESENTATION_CONTEXT('',''))"));
    let mut model = Model {
        records,
        context,
        application,
    };

    let [bolt_origin, plate_origin, here] = [(); 3].map(|()| model.axes([0.0; 3], Z, X));
    let moved = model.axes([100.0, 0.0, 0.0], Z, X);
    let tipped = model.axes([0.0, 100.0, 0.0], X, [0.0, 0.0, -1.0]);
    let shank = model.cuboid([[0.0; 3], [10.0, 10.0, 40.0]]);
    let halves = [0.0, 30.0].map(|x| model.cuboid([[x, 0.0, -5.0], [x + 20.0, 20.0, 0.0]]));
    let bolt = model.product(
        "bolt",
        "FACETED_BREP_SHAPE_REPRESENTATION",
        &[&bolt_origin, &shank],
    );
    let plate = model.product(
        "plate",
        "FACETED_BREP_SHAPE_REPRESENTATION",
        &[&plate_origin, &halves[0], &halves[1]],
    );
    let whole = model.product("jig", "SHAPE_REPRESENTATION", &[&here, &moved, &tipped]);
    model.place("bolt \"1\"", &whole, &bolt, [&bolt_origin, &moved]);
    model.place("bolt 2", &whole, &bolt, [&bolt_origin, &tipped]);
    model.place("base", &whole, &plate, [&plate_origin, &here]);
    model.paint_red(&shank);
    model.records.file("AUTOMOTIVE_DESIGN")
}
