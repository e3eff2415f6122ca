#include <fmt/format.h>

#include "tests/io/interchange_files.hpp"

namespace equilux::test {

namespace {

using doctest::Approx;
using doctest::Contains;

std::string dae_source(std::string_view id, int width, std::string_view values,
                       std::string_view type = "float") {
    return fmt::format(R"(<source id="{0}"><{3}_array id="{0}-a">{2}</{3}_array>
        <technique_common><accessor source="#{0}-a" stride="{1}"/></technique_common></source>)",
                       id, width, values, type);
}

std::string dae_map(std::string_view image, std::string_view inner = "") {
    return fmt::format(R"(<texture texture="{}" texcoord="MAP">{}</texture>)", image, inner);
}

/// A triangle at the node "n", with the images "grey" and "holes".
struct ColladaFile : InterchangeFiles {
    std::string tool, shading, parameters, settings, bindings, libraries, node, other_nodes,
        grey = "grey.tga";
    std::string faces = "<p>0 1 2</p>", primitive = "triangles", name = "a.dae";

    std::string text() const {
        return fmt::format(
            R"(<COLLADA><asset><contributor><authoring_tool>{0}</authoring_tool></contributor></asset>
<library_images><image id="grey"><init_from>{1}</init_from></image><image id="holes"><init_from>holes.tga</init_from></image></library_images>
<library_effects><effect id="e"><profile_COMMON>{2}<technique><phong>{3}</phong></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e">{4}</instance_effect></material></library_materials>
<library_geometries><geometry id="g"><mesh>{5}{6}{7}<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<{8} material="s"><input semantic="VERTEX" source="#v"/><input semantic="TEXCOORD" source="#u" set="1"/>
<input semantic="TEXCOORD" source="#w" set="4"/>{9}</{8}></mesh></geometry></library_geometries>{10}
<library_visual_scenes><visual_scene id="scene"><node id="n">{11}<instance_geometry url="#g"><bind_material><technique_common>
<instance_material symbol="s" target="#m">{12}</instance_material></technique_common></bind_material></instance_geometry></node>
{13}</visual_scene></library_visual_scenes></COLLADA>)",
            tool, grey, parameters, shading, settings, dae_source("p", 3, "0 0 0 1 0 0 0 1 0 1 1 0"),
            dae_source("u", 2, "0 0 1 0 0 1 1 1"), dae_source("w", 2, "7 0 1 0 0 1 1 1"), primitive, faces,
            libraries, node, bindings, other_nodes);
    }

    void animate(std::string_view target, int width, std::string_view values, std::string_view kind,
                 std::string_view in = "", std::string_view out = "") {
        libraries = fmt::format(R"(<library_animations><animation id="a">{}{}{}{}{}<sampler id="sampler">
<input semantic="INPUT" source="#t"/><input semantic="OUTPUT" source="#o"/><input semantic="INTERPOLATION" source="#k"/>
<input semantic="IN_TANGENT" source="#in"/><input semantic="OUT_TANGENT" source="#out"/></sampler>
<channel source="#sampler" target="{}"/></animation></library_animations>)",
                                dae_source("t", 1, "0 1"), dae_source("o", width, values),
                                dae_source("k", 1, kind, "Name"), dae_source("in", 2, in),
                                dae_source("out", 2, out), target);
    }

    Bounds read() { return model_bounds(load(name, text())); }
};

}  // namespace

TEST_CASE("COLLADA's transparency follows its mode, for a map and for a colour") {
    struct Case {
        std::string tool, mode, content;
        double factor, opacity;
    };
    const std::string colour = "<color>0.2 0.2 0.2 0.4</color>", white = "<color>1 1 1 1</color>";
    for (const Case& each : std::vector<Case>{{"", "A_ONE", dae_map("holes"), 0.5, 0.2},
                                              {"", "A_ZERO", dae_map("holes"), 0.5, 0.8},
                                              {"", "RGB_ONE", dae_map("grey"), 0.5, 0.1},
                                              {"", "RGB_ZERO", dae_map("grey"), 1, 0.8},
                                              {"", "A_ONE", dae_map("grey"), 1, 1},
                                              {"OpenCOLLADA for 3ds Max", "A_ONE", dae_map("grey"), 1, 0.2},
                                              {"", "A_ONE", colour, 0.5, 0.2},
                                              {"", "A_ZERO", colour, 0.5, 0.8},
                                              {"", "RGB_ONE", colour, 0.5, 0.1},
                                              {"", "RGB_ZERO", colour, 0.5, 0.9},
                                              {"", "A_ONE", white, 1, 1},
                                              {"", "", white, 0, 1},
                                              {"Google SketchUp 6.4", "", white, 0.25, 0.75}}) {
        ColladaFile file;
        file.tool = each.tool;
        file.shading = fmt::format(
            "<diffuse>{}</diffuse><transparent "
            "{}>{}</transparent><transparency><float>{}</float></transparency>",
            dae_map("holes"), each.mode.empty() ? "" : "opaque='" + each.mode + "'", each.content,
            each.factor);
        file.read();
        CHECK_MESSAGE(file.first_opacity() == Approx(each.opacity), file.shading);
    }
    ColladaFile silent;
    silent.shading = "<diffuse>" + dae_map("holes") + "</diffuse>";
    silent.read();
    CHECK(silent.first_opacity() == Approx(0.4));
}

TEST_CASE_FIXTURE(ColladaFile,
                  "COLLADA's parameters give colours and numbers, and a material overrules its effect's") {
    parameters = R"(<newparam sid="paint"><semantic>DIFFUSE</semantic><float3>0.5 0,25 0</float3></newparam>
                    <newparam sid="clear"><float>0.75</float></newparam>)";
    shading = R"(<diffuse><param ref="paint"/></diffuse><transparency><param ref="clear"/></transparency>)";
    read();
    CHECK(material().colour == Rgb{0.5, 0.25, 0});
    CHECK(material().opacity == 0.75);
    settings = R"(<setparam ref="paint"><float4>0 0 1 1</float4></setparam>)";
    read();
    CHECK(material().colour == Rgb{0, 0, 1});
}

TEST_CASE_FIXTURE(ColladaFile,
                  "a COLLADA texture may be a set of tiles, and its border is transparent black") {
    put("skin.1012.tga", tga({{1, 2, 3, 255}}));
    grey = "skin.&lt;UDIM&gt;.tga";
    parameters =
        R"(<newparam sid="s"><sampler2D><instance_image url="#grey"/><wrap_s>BORDER</wrap_s></sampler2D></newparam>)";
    shading = "<diffuse>" + dae_map("s") + "</diffuse>";
    read();
    CHECK(model().images.at(material().colour_texture.image).grids().at(0).udim == 1012);
    CHECK(material().colour_texture.wrap_u == Wrap::Clip);
}

TEST_CASE_FIXTURE(
    ColladaFile,
    "a COLLADA texture has its placement, its sampler's wrapping and the set that is bound to it") {
    parameters =
        R"(<newparam sid="s"><sampler2D><instance_image url="#grey"/><wrap_t>CLAMP</wrap_t></sampler2D></newparam>)";
    shading =
        "<shininess>" + dae_map("s") + "</shininess><diffuse>" +
        dae_map(
            "s",
            R"(<extra><technique profile="MAYA"><repeatU>3</repeatU><offsetV>0.5</offsetV><rotateUV>90</rotateUV></technique></extra>)") +
        "</diffuse>";
    bindings = R"(<bind_vertex_input semantic="MAP" input_semantic="TEXCOORD" input_set="4"/>)";
    read();
    const Texture& map = material().colour_texture;
    CHECK(close_to(looked_up(map, 1, 1), {-0.5, 3, 0}));
    CHECK(map.wrap_v == Wrap::Clamp);
    CHECK(mesh().uv_sets[map.uv_set].at(0)[0] == 7);
    CHECK(first_texel(material().roughness_texture, 1) == Approx(0.8));
    CHECK(warnings() == "");
}

TEST_CASE("textures are sought in the folders where models keep them") {
    for (const std::string place : {"robot/materials/textures", "materials/textures", "robot/Textures",
                                    "robot/meshes/a.fbm", "robot/images"}) {
        ColladaFile file;
        file.put(place + "/My Skin.tga", read_file(file.folder / "grey.tga"));
        file.name = "robot/meshes/a.dae";
        file.grey = "file:///C:/work/my%20skin.tga";
        file.shading = "<diffuse>" + dae_map("grey") + "</diffuse>";
        file.read();
        CHECK_MESSAGE(file.material().colour_texture, place);
    }
}

TEST_CASE("each of COLLADA's kinds of face is read, with its winding") {
    for (const auto& [primitive, faces] : {std::pair{"triangles", "<p>0 1 2 2 1 3</p>"},
                                           {"polylist", "<vcount>4</vcount><p>0 1 3 2</p>"},
                                           {"polygons", "<p>0 1 2</p><p>2 1 3</p>"},
                                           {"tristrips", "<p>0 1 2 3</p>"},
                                           {"trifans", "<p>0 1 3 2</p>"}}) {
        ColladaFile file;
        file.primitive = primitive;
        file.faces = faces;
        CHECK(close_to(file.read().high, {1, 1, 0}));
        CHECK(file.mesh().triangles.size() == 2);
        CHECK(std::ranges::count(file.mesh().normals, Float3{0, 0, 1}) == 4);
    }
}

TEST_CASE_FIXTURE(
    ColladaFile,
    "COLLADA's ids may repeat, a symbol may be bound by another name, and lists may hold comments") {
    shading = "<diffuse>" + dae_map("grey") + "</diffuse>";
    libraries = fmt::format(
        R"(<library_geometries><geometry id="m"><mesh>{}{}<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
        <triangles material="x"><input semantic="VERTEX" source="#v"/><input semantic="TEXCOORD" source="#u" set="0"/><p>0 <!-- --> 1 2</p></triangles>
        <triangles material="y"><input semantic="VERTEX" source="#v"/><input semantic="TEXCOORD" source="#u" set="1"/><p>0 1 2</p></triangles>
        </mesh></geometry></library_geometries>)",
        dae_source("p", 3, "0 0 0 5 0 0 0 1 0"), dae_source("u", 2, "3 0 1 0 0 1"));
    other_nodes =
        R"(<node><instance_geometry url="#m"><bind_material><technique_common><instance_material symbol="other" target="#m"/>
        </technique_common></bind_material></instance_geometry></node>)";
    CHECK(read().high.x == 5);
    for (const std::size_t part : {1, 2}) {
        CHECK(material(part).colour_texture);
        CHECK(mesh(part).uv_sets[0].at(0)[0] == 3);
    }
}

TEST_CASE_FIXTURE(ColladaFile, "a COLLADA set of texture coordinates with no values counts as none") {
    libraries = fmt::format(
        R"(<library_geometries><geometry id="m"><mesh>{}{}<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
        <triangles><input semantic="VERTEX" source="#v"/><input semantic="TEXCOORD" source="#u"/><p>0 1 2</p></triangles>
        </mesh></geometry></library_geometries>)",
        dae_source("p", 3, "0 0 0 5 0 0 0 1 0"), dae_source("u", 2, ""));
    other_nodes = R"(<node><instance_geometry url="#m"/></node>)";
    CHECK(read().high.x == 5);
}

TEST_CASE_FIXTURE(ColladaFile, "COLLADA's nodes are instanced and hidden, and may not contain themselves") {
    other_nodes = R"(<node><translate>5 0 0</translate><instance_node url="#n"/></node>
        <node><translate>9 0 0</translate><instance_node url="#n"/>
        <extra><technique profile="FCOLLADA"><visibility>0</visibility></technique></extra></node>
        <node><instance_node url="other.dae#n"/></node>)";
    CHECK(read().high.x == 6);
    CHECK(model().meshes.size() == 1);
    CHECK(warnings() == Contains("in another file"));
    node = R"(<instance_node url="#n"/>)";
    CHECK(refusal_of(name, text()) == Contains("contain themselves"));
}

TEST_CASE_FIXTURE(ColladaFile, "COLLADA's curves move one number of a transform, or a whole matrix") {
    node =
        R"(<translate sid="move">0 0 0</translate><matrix sid="all">1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</matrix>)";
    const auto place_at = [&](double time) {
        read();
        return bounds_at(time).low.y;
    };
    animate("n/move.Y", 1, "0 8", "LINEAR");
    CHECK(place_at(0.25) == Approx(2));
    animate("n/move.Y", 1, "0 8", "STEP");
    CHECK(place_at(0.99) == 0);
    // Halfway along this curve's parameter, its time is 0.6875.
    animate("n/move(1)", 1, "0 8", "BEZIER", "0 0 1 8", "0.5 0 1 8");
    CHECK(place_at(0.6875) == Approx(4));
    animate("n/all", 16, "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1  0 1 0 0 -1 0 0 0 0 0 1 0 0 0 0 1", "LINEAR");
    CHECK(place_at(0.5) == Approx(-std::sqrt(0.5)));
    animate("n/move.Y", 1, "0 8", "LINEAR");
    libraries +=
        R"(<library_animation_clips><animation_clip id="late" start="0.5"><instance_animation url="#a"/></animation_clip>
                    </library_animation_clips>)";
    CHECK(place_at(0.25) == Approx(6));
    CHECK(animation_names(loaded.scene) == std::vector<std::string>{"late"});
    animate("n/missing.Y", 1, "0 8", "LINEAR");
    read();
    CHECK(warnings() == Contains("leads nowhere"));
}

TEST_CASE_FIXTURE(ColladaFile, "a faint glow all over leaves the sky in place, and a bright one does not") {
    for (const auto& [glow, has_sky] : {std::pair{0.3, true}, {0.9, true}, {2.0, false}}) {
        shading = fmt::format("<emission><color>{0} {0} {0} 1</color></emission>", glow);
        read();
        CHECK((loaded.scene.environment.map != nullptr) == has_sky);
        load("a.scn", "mesh a.dae\n");
        CHECK((loaded.scene.environment.map != nullptr) == has_sky);
    }
}

TEST_CASE_FIXTURE(InterchangeFiles, "a zipped COLLADA file holds its images") {
    load("a.zae", exported("card.zae"));
    CHECK(first_texel(material().colour_texture, 0) == Approx(0.2));
}

}  // namespace equilux::test
