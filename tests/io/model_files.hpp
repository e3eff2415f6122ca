#pragma once

#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "engine/base/files.hpp"
#include "engine/io/load.hpp"
#include "tests/io/scn_text.hpp"
#include "tests/support/folders.hpp"

namespace equilux::test {

/// A TGA image, one texel high.
inline std::string tga(const std::vector<Texel>& texels) {
    std::string bytes(18, '\0');
    bytes[2] = 2;
    bytes[12] = static_cast<char>(texels.size());
    bytes[14] = 1;
    bytes[16] = 32;
    for (const Texel& texel : texels)
        bytes.append({char(texel[2]), char(texel[1]), char(texel[0]), char(texel[3])});
    return bytes;
}

template <typename Number>
std::string bytes_of(const std::vector<Number>& numbers) {
    return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

/// One of the small files in tests/io/exported, most of which Blender or gltfpack wrote.
inline std::string exported(const std::string& name) {
    return read_file(source_folder() / "tests/io/exported" / name);
}

/// As refusal(), in the type that doctest::Contains compares with.
template <typename Action>
doctest::String message_of(Action action) {
    return refusal(action).c_str();
}

/// A folder of files, and the scene last loaded from it.
struct ModelFiles {
    TemporaryFolder folder;
    LoadedScene loaded;

    void put(const std::string& name, const std::string& content) const {
        std::filesystem::create_directories((folder / name).parent_path());
        write_file(folder / name, content);
    }

    const Model& load(const std::string& name, const std::string& content, const LoadOptions& options = {}) {
        put(name, content);
        loaded = load_scene(folder / name, options);
        return *loaded.scene.models.at(0).model;
    }

    doctest::String refusal_of(const std::string& name, const std::string& content) {
        return message_of([&] { load(name, content); });
    }

    /// The last load's warnings, a line each, without the file's name.
    doctest::String warnings() const {
        std::string text;
        for (const std::string& warning : loaded.warnings)
            text += warning.substr(warning.find(": ") + 2) + '\n';
        return text.c_str();
    }
};

inline bool close_to(Vec3 found, Vec3 expected) {
    return length(found - expected) < 1e-5;
}

}  // namespace equilux::test
