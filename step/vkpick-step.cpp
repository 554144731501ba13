// Reads a STEP file with OpenCASCADE, and writes its solids to standard output for vkpick.
//
//     vkpick-step [--alone] FILE
//
// With --alone, a file that refers to others is refused. src/formats/assembly.rs describes the stream.

#include <BRepBndLib.hxx>
#include <BRepMesh_IncrementalMesh.hxx>
#include <BRep_Builder.hxx>
#include <BRep_Tool.hxx>
#include <Bnd_Box.hxx>
#include <Interface_CheckIterator.hxx>
#include <Message.hxx>
#include <Message_Messenger.hxx>
#include <Poly_Triangulation.hxx>
#include <STEPCAFControl_ExternFile.hxx>
#include <STEPCAFControl_Reader.hxx>
#include <STEPConstruct_ExternRefs.hxx>
#include <TDataStd_Name.hxx>
#include <TDocStd_Document.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>
#include <XCAFDoc_ColorTool.hxx>
#include <XCAFDoc_DocumentTool.hxx>
#include <XCAFDoc_ShapeTool.hxx>
#include <XCAFPrs.hxx>
#include <XCAFPrs_Style.hxx>
#include <XSControl_WorkSession.hxx>

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace {

// OpenCASCADE converts every length to millimetres.
constexpr double METRES_PER_UNIT = 0.001;
// How far a triangle may be from its surface, as a share of its part's diagonal, and how far it may turn, in radians.
constexpr double DEFLECTION = 0.0005;
constexpr double ANGLE = 0.35;
constexpr int MOST_LEVELS = 1000;
// The processor time for a file with damaged records. Sound files are read at about a megabyte a second.
constexpr rlim_t DAMAGED_SECONDS = 3;
constexpr rlim_t DAMAGED_BYTES_PER_SECOND = 128UL * 1024;
constexpr std::uint32_t NONE = UINT32_MAX;

// Linear RGBA.
using Color = std::array<float, 4>;
constexpr Color UNCOLORED{0, 0, 0, -1};

// A shape's triangles of one colour.
struct Surface {
    std::vector<std::array<float, 3>> positions;
    std::vector<std::array<float, 3>> normals;
    std::vector<std::uint32_t> indices;
};

// Writes the records. Shapes and nodes are numbered in the order that they are written in.
class Writer {
  public:
    // OpenCASCADE prints its warnings on standard output, so that is sent to standard error from here on.
    Writer() : out(fdopen(dup(STDOUT_FILENO), "wb")) {
        if (out == nullptr || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
            throw std::runtime_error("standard output is closed");
        }
        const std::string signature = "vkpick assembly 1\n";
        bytes(signature.data(), signature.size());
    }

    std::uint32_t shape(const gp_XYZ &origin, const std::map<Color, Surface> &surfaces) {
        value('S');
        value(std::array<double, 3>{origin.X(), origin.Y(), origin.Z()});
        value(static_cast<std::uint32_t>(surfaces.size()));
        for (const auto &[color, surface] : surfaces) {
            value(color);
            list(surface.positions);
            list(surface.normals);
            list(surface.indices);
        }
        return shape_count++;
    }

    std::uint32_t node(std::uint32_t parent, std::uint32_t shape, const gp_Trsf &transform, const std::string &name,
                       const std::string &properties) {
        value('N');
        value(std::array<std::uint32_t, 2>{parent, shape});
        for (int column = 1; column <= 4; ++column) {
            for (int row = 1; row <= 3; ++row) {
                value(transform.Value(row, column) * (column == 4 ? METRES_PER_UNIT : 1.0));
            }
        }
        list(name);
        list(properties);
        return node_count++;
    }

    void progress(float done) {
        value('P');
        value(done);
        flush();
    }

    void text(char letter, const std::string &text) {
        value(letter);
        list(text);
    }

    void end() {
        value('E');
        flush();
    }

  private:
    void bytes(const void *data, std::size_t length) {
        if (length > 0 && std::fwrite(data, 1, length, out) != length) {
            throw std::runtime_error("nobody reads the output");
        }
    }

    void flush() {
        if (std::fflush(out) != 0) {
            throw std::runtime_error("nobody reads the output");
        }
    }

    template <typename T> void value(const T &item) { bytes(&item, sizeof(T)); }

    template <typename List> void list(const List &items) {
        value(static_cast<std::uint32_t>(items.size()));
        bytes(items.data(), items.size() * sizeof(typename List::value_type));
    }

    std::FILE *out;
    std::uint32_t shape_count = 0;
    std::uint32_t node_count = 0;
};

// OpenCASCADE names what has no name of its own after its kind, or after what it refers to. Those give "".
std::string name_of(const TDF_Label &label) {
    Handle(TDataStd_Name) attribute;
    if (!label.FindAttribute(TDataStd_Name::GetID(), attribute)) {
        return "";
    }
    const std::string name = TCollection_AsciiString(attribute->Get()).ToCString();
    const bool is_kind = name == "SOLID" || name == "SHELL" || name == "COMPOUND" || name == "FACE";
    return is_kind || name.rfind("=>", 0) == 0 ? "" : name;
}

bool is_named_product(const TDF_Label &component) {
    TDF_Label referred;
    return XCAFDoc_ShapeTool::GetReferredShape(component, referred) && !name_of(referred).empty();
}

std::string properties_of(const std::string &instance) {
    if (instance.empty()) {
        return "";
    }
    std::string json = R"({"instance":")";
    for (const char letter : instance) {
        if (letter == '"' || letter == '\\') {
            json += '\\';
        }
        json += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
    return json + "\"}";
}

Color color_of(const Quantity_ColorRGBA &color) {
    const NCollection_Vec4<float> &channels = color;
    return {channels.r(), channels.g(), channels.b(), channels.a()};
}

Color own_color(const TDF_Label &label, const Color &fallback) {
    const Handle(XCAFDoc_ColorTool) colors = XCAFDoc_DocumentTool::ColorTool(label);
    Quantity_ColorRGBA color;
    const bool has_one = colors->GetColor(label, XCAFDoc_ColorSurf, color) || colors->GetColor(label, XCAFDoc_ColorGen, color);
    return has_one ? color_of(color) : fallback;
}

using FaceColors = std::map<const TopoDS_TShape *, Color>;

// A colour may be on a whole part, a solid, a shell or a face. The smallest of those decides.
FaceColors face_colors(const TDF_Label &part) {
    XCAFPrs_IndexedDataMapOfShapeStyle styles;
    XCAFPrs::CollectStyleSettings(part, TopLoc_Location(), styles);
    FaceColors colors;
    for (int kind = TopAbs_COMPOUND; kind <= TopAbs_FACE; ++kind) {
        for (int index = 1; index <= styles.Extent(); ++index) {
            if (styles.FindKey(index).ShapeType() != kind || !styles(index).IsSetColorSurf()) {
                continue;
            }
            for (TopExp_Explorer face(styles.FindKey(index), TopAbs_FACE); face.More(); face.Next()) {
                colors[face.Current().TShape().get()] = color_of(styles(index).GetColorSurfRGBA());
            }
        }
    }
    return colors;
}

// Each solid of a part, and then all of its loose faces as one.
std::vector<TopoDS_Shape> bodies_of(const TopoDS_Shape &part) {
    std::vector<TopoDS_Shape> bodies;
    for (TopExp_Explorer solid(part, TopAbs_SOLID); solid.More(); solid.Next()) {
        bodies.push_back(solid.Current());
    }
    const BRep_Builder builder;
    TopoDS_Compound loose;
    builder.MakeCompound(loose);
    for (TopExp_Explorer face(part, TopAbs_FACE, TopAbs_SOLID); face.More(); face.Next()) {
        builder.Add(loose, face.Current());
    }
    if (loose.NbChildren() > 0) {
        bodies.push_back(loose);
    }
    return bodies;
}

std::array<float, 3> singles(const gp_XYZ &vector) {
    return {static_cast<float>(vector.X()), static_cast<float>(vector.Y()), static_cast<float>(vector.Z())};
}

// Returns whether the face has triangles. `origin` is in metres.
bool add_face(Surface &surface, const TopoDS_Face &face, const gp_XYZ &origin) {
    TopLoc_Location location;
    const Handle(Poly_Triangulation) mesh = BRep_Tool::Triangulation(face, location);
    if (mesh.IsNull() || mesh->NbTriangles() == 0) {
        return false;
    }
    mesh->ComputeNormals();
    const bool is_reversed = face.Orientation() == TopAbs_REVERSED;
    const auto first = static_cast<std::uint32_t>(surface.positions.size());
    for (int node = 1; node <= mesh->NbNodes(); ++node) {
        const gp_XYZ position = mesh->Node(node).Transformed(location).XYZ();
        const gp_XYZ normal = mesh->Normal(node).Transformed(location).XYZ();
        surface.positions.push_back(singles(position * METRES_PER_UNIT - origin));
        surface.normals.push_back(singles(is_reversed ? normal.Reversed() : normal));
    }
    for (int triangle = 1; triangle <= mesh->NbTriangles(); ++triangle) {
        for (const int corner : {1, is_reversed ? 3 : 2, is_reversed ? 2 : 3}) {
            surface.indices.push_back(first + static_cast<std::uint32_t>(mesh->Triangle(triangle).Value(corner) - 1));
        }
    }
    return true;
}

// What a product gets from the assembly that holds it.
struct Place {
    std::uint32_t parent = NONE;
    gp_Trsf transform;
    Color color = UNCOLORED;
    std::string parent_name;
    std::string instance;
    int level = 0;
};

// Walks the assembly. A part is meshed and written once, however often it is placed.
class Converter {
  public:
    Converter(Writer &writer, int part_count) : writer(writer), part_count(std::max(part_count, 1)) {}

    // NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
    void add(const TDF_Label &label, Place place) {
        if (++place.level > MOST_LEVELS) {
            throw std::runtime_error("its assemblies hold each other");
        }
        place.transform *= XCAFDoc_ShapeTool::GetLocation(label).Transformation();
        TDF_Label referred;
        if (XCAFDoc_ShapeTool::GetReferredShape(label, referred)) {
            place.color = own_color(label, place.color);
            place.instance = name_of(label).empty() ? place.instance : name_of(label);
            add(referred, place);
            return;
        }
        const std::string name = name_of(label).empty() ? place.parent_name : name_of(label);
        if (!XCAFDoc_ShapeTool::IsAssembly(label)) {
            add_part(label, name, place);
            return;
        }
        place.parent_name = name;
        place.color = own_color(label, place.color);
        TDF_LabelSequence components;
        XCAFDoc_ShapeTool::GetComponents(label, components);
        // OpenCASCADE makes an assembly of a part that has curves beside its solid. That one needs no node.
        if (std::any_of(components.begin(), components.end(), is_named_product)) {
            place.parent = writer.node(place.parent, NONE, {}, name, properties_of(place.instance));
            place.instance.clear();
        }
        for (const TDF_Label &component : components) {
            add(component, place);
        }
    }

    void finish() {
        if (lost_faces > 0) {
            writer.text('W', "faces that could not be meshed, and are left out: " + std::to_string(lost_faces));
        }
        if (!has_shapes) {
            writer.text('W', "the file has no solids or surfaces");
        }
        writer.end();
    }

  private:
    void add_part(const TDF_Label &label, const std::string &name, const Place &place) {
        const auto [entry, is_new] = shapes.try_emplace({label.Tag(), place.color});
        if (is_new) {
            entry->second = write_shapes(label, place.color);
            writer.progress(0.5F + 0.5F * static_cast<float>(shapes.size()) / static_cast<float>(part_count));
        }
        const std::string properties = properties_of(place.instance);
        const bool is_group = entry->second.size() > 1;
        const std::uint32_t parent = is_group ? writer.node(place.parent, NONE, {}, name, properties) : place.parent;
        for (const std::uint32_t shape : entry->second) {
            writer.node(parent, shape, place.transform, name, properties);
            has_shapes = true;
        }
    }

    std::vector<std::uint32_t> write_shapes(const TDF_Label &label, const Color &fallback) {
        // Its own location is already in its place's transform.
        const TopoDS_Shape part = XCAFDoc_ShapeTool::GetShape(label).Located({});
        const FaceColors colors = face_colors(label);
        std::vector<std::uint32_t> written;
        for (const TopoDS_Shape &body : bodies_of(part)) {
            Bnd_Box box;
            BRepBndLib::Add(body, box, false);
            if (box.IsVoid() || box.IsOpen()) {
                ++lost_faces;
                continue;
            }
            const double diagonal = std::sqrt(box.SquareExtent());
            const BRepMesh_IncrementalMesh meshing(body, DEFLECTION * diagonal, false, ANGLE, true);
            // Positions are single precision, so those of a body that is far out for its size count from its corner.
            const gp_XYZ corner = box.CornerMin().XYZ();
            const gp_XYZ origin = corner.Modulus() > 16 * diagonal ? corner * METRES_PER_UNIT : gp_XYZ();
            std::map<Color, Surface> surfaces;
            for (TopExp_Explorer face(body, TopAbs_FACE); face.More(); face.Next()) {
                const auto painted = colors.find(face.Current().TShape().get());
                const Color color = painted == colors.end() ? fallback : painted->second;
                if (!add_face(surfaces[color], TopoDS::Face(face.Current()), origin)) {
                    ++lost_faces;
                }
                if (surfaces[color].indices.empty()) {
                    surfaces.erase(color);
                }
            }
            if (!surfaces.empty()) {
                written.push_back(writer.shape(origin, surfaces));
            }
        }
        return written;
    }

    Writer &writer;
    int part_count;
    // The shapes of each part, by its label and by the colour of its unpainted faces.
    std::map<std::pair<int, Color>, std::vector<std::uint32_t>> shapes;
    int lost_faces = 0;
    bool has_shapes = false;
};

// Many files with a faulty record are usable, but OpenCASCADE crashes on some and never finishes others.
// So such a file gets less time, and its error is written beforehand: vkpick shows it only if this process fails.
void prepare_for_damage(const std::string &path, Writer &writer) {
    writer.text('W', "some records are damaged or missing, so parts may be too");
    std::cerr << "\nerror: some of its records are damaged or missing, and it cannot be read without them\n";
    const rlim_t seconds = DAMAGED_SECONDS + std::filesystem::file_size(path) / DAMAGED_BYTES_PER_SECOND;
    const rlimit limit{seconds, seconds};
    // It fails only if the limit is lower already.
    static_cast<void>(setrlimit(RLIMIT_CPU, &limit));
}

void report_other_files(STEPCAFControl_Reader &reader, Writer &writer) {
    for (const Handle(STEPCAFControl_ExternFile) & file : reader.ExternFiles()) {
        const std::string name = file->GetName()->ToCString();
        if (file->GetLoadStatus() == IFSelect_RetDone) {
            writer.text('F', file->GetWS()->LoadedFile());
        } else {
            writer.text('W', "it refers to \"" + name + "\", which cannot be read");
        }
    }
}

void convert(const std::string &path, bool is_alone) {
    Writer writer;
    Message::DefaultMessenger()->ChangePrinters().Clear();
    STEPCAFControl_Reader reader;
    if (reader.ReadFile(path.c_str()) != IFSelect_RetDone) {
        throw std::runtime_error("the STEP data is damaged");
    }
    if (!reader.Reader().WS()->ModelCheckList().IsEmpty(true)) {
        prepare_for_damage(path, writer);
    }
    STEPConstruct_ExternRefs references(reader.Reader().WS());
    if (is_alone && references.LoadExternRefs() && references.NbExternRefs() > 0) {
        throw std::runtime_error("it refers to other STEP files, which are read only beside a plain file on disk");
    }
    writer.progress(0.2F);
    Handle(TDocStd_Document) document = new TDocStd_Document("BinXCAF");
    const Handle(XCAFDoc_ShapeTool) tool = XCAFDoc_DocumentTool::ShapeTool(document->Main());
    // It fails for a file without shapes, which gets its warning below.
    reader.Transfer(document);
    report_other_files(reader, writer);
    writer.progress(0.5F);

    TDF_LabelSequence all;
    TDF_LabelSequence roots;
    tool->GetShapes(all);
    tool->GetFreeShapes(roots);
    Converter converter(writer, all.Length());
    for (const TDF_Label &root : roots) {
        converter.add(root, Place{});
    }
    converter.finish();
}

} // namespace

int main(int count, char **values) {
    const std::vector<std::string> arguments(values + 1, values + count);
    const bool is_alone = arguments.size() == 2 && arguments.front() == "--alone";
    if (arguments.size() != 1 && !is_alone) {
        std::cerr << "error: usage: vkpick-step [--alone] FILE\n";
        return 2;
    }
    try {
        convert(arguments.back(), is_alone);
        return 0;
    } catch (const Standard_Failure &failure) {
        std::cout.flush();
        std::cerr << "\nerror: the STEP data is damaged (" << failure.DynamicType()->Name() << ")\n";
    } catch (const std::exception &failure) {
        std::cout.flush();
        std::cerr << "\nerror: " << failure.what() << '\n';
    }
    return 1;
}
