#include "engine/io/collada/collada_document.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/io/text_lines.hpp"
#include "engine/io/uri.hpp"

namespace equilux::collada {

namespace {

constexpr std::string_view blanks = " \t\r\n";

void for_each_word(std::string_view text, const auto& visit) {
    const auto is_space = [](unsigned char letter) { return letter <= ' '; };
    for (const char *start = text.data(), *const end = start + text.size();
         (start = std::find_if_not(start, end, is_space)) != end;) {
        const char* const stop = std::find_if(start, end, is_space);
        visit(std::string_view(std::exchange(start, stop), stop));
    }
}

/// Some exporters follow their machine's locale, and write a comma for the point.
double number_of_word(std::string_view word) {
    const double number = parse_number(word);
    if (!std::isnan(number)) return number;
    std::string mended(word);
    std::ranges::replace(mended, ',', '.');
    return parse_number(mended);
}

std::string trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return std::string(text.substr(0, text.find_last_not_of(blanks) + 1));
}

/// A comment within a list of numbers cuts its text in pieces.
void join_text(Element first) {
    if (first.next_sibling().type() != pugi::node_pcdata) return;
    std::string text = first.value();
    while (first.next_sibling().type() == pugi::node_pcdata) {
        text.append(" ").append(first.next_sibling().value());
        first.parent().remove_child(first.next_sibling());
    }
    first.set_value(text.c_str());
}

Element array_of(const Document& document, Element source) {
    const Element named =
        document.find(attribute_of(source.child("technique_common").child("accessor"), "source"));
    const Element own = source.find_child([](Element child) { return tag_of(child).ends_with("_array"); });
    return own ? own : named;
}

/// An accessor may claim more than its array holds, and a parameter with no name is skipped.
template <typename Value>
Items<Value> accessed(Element source, Element array, std::vector<Value> all) {
    const Element accessor = source.child("technique_common").child("accessor");
    all.resize(std::min<std::size_t>(all.size(), array.attribute("count").as_ullong(all.size())));
    const std::size_t stride = std::max(1U, accessor.attribute("stride").as_uint()),
                      offset = accessor.attribute("offset").as_uint();
    std::vector<std::size_t> parts;
    std::size_t listed = 0;
    for (const Element parameter : accessor.children("param")) {
        if (parameter.attribute("name") && listed < stride) parts.push_back(listed);
        ++listed;
    }
    // One parameter may be a whole matrix or vector.
    if (listed <= 1 || parts.empty()) {
        parts.clear();
        for (std::size_t part = 0; part < std::min<std::size_t>(stride, 32); ++part) parts.push_back(part);
    }
    Items<Value> items{{}, parts.size()};
    const std::size_t count = accessor.attribute("count").as_ullong(all.size());
    for (std::size_t item = 0, first = offset; item < count && first + parts.back() < all.size();
         ++item, first += stride) {
        for (const std::size_t part : parts) items.values.push_back(all[first + part]);
    }
    return items;
}

}  // namespace

std::string name_of(Element element) {
    const std::string_view name = attribute_of(element, "name");
    return std::string(name.empty() ? attribute_of(element, "id") : name);
}

std::vector<std::string_view> words_of(Element element) {
    std::vector<std::string_view> words;
    for_each_word(element.child_value(), [&](std::string_view word) { words.push_back(word); });
    return words;
}

double number_in(Element element, double absent) {
    const bool is_wrapped = element.first_child().type() == pugi::node_element;
    const std::string word = trimmed((is_wrapped ? element.first_child() : element).child_value());
    const double number = word == "true"    ? 1
                          : word == "false" ? 0
                                            : number_of_word(word.substr(0, word.find_first_of(blanks)));
    return is_moderate(number) ? number : absent;
}

Element extra_of(Element element, std::string_view tag) {
    for (const Element extra : element.children("extra")) {
        if (const Element found = extra.find_node([&](Element each) { return tag_of(each) == tag; }))
            return found;
    }
    return {};
}

Document::Document(Import& import) : import_(import), text_(import.read_data(import.path())) {
    if (text_.empty()) import.fail("the file is empty");
    std::string* const text = text_.starts_with("PK") ? unpack(std::move(text_)) : &text_;
    if (const auto result = xml_.load_buffer_inplace(text->data(), text->size()); !result)
        import.fail("damaged or truncated COLLADA file: {}, at byte {}", result.description(), result.offset);
    xml_.find_node([&](Element element) {
        // A file may give COLLADA's names a prefix.
        if (const std::size_t colon = tag_of(element).find(':'); colon != std::string_view::npos)
            element.set_name(std::string(tag_of(element).substr(colon + 1)).c_str());
        if (element.type() == pugi::node_pcdata) join_text(element);
        if (const std::string_view id = attribute_of(element, "id"); !id.empty()) {
            by_id_.insert({{{id, {}, {}}, element},
                           {{id, tag_of(element), {}}, element},
                           {{id, tag_of(element), element.parent()}, element}});
        }
        return false;
    });
    if (tag_of(root()) != "COLLADA") import.fail("damaged COLLADA file: its content is not of that format");
    for (const Element contributor : root().child("asset").children("contributor"))
        tool_ += contributor.child_value("authoring_tool");
}

std::string* Document::unpack(std::string bytes) {
    package_.emplace(import_, std::move(bytes), "COLLADA file");
    std::string name;
    pugi::xml_document manifest;
    if (const std::string* text = package_->part("manifest.xml");
        text != nullptr && manifest.load_buffer(text->data(), text->size()))
        name = unescaped(trimmed(manifest.child_value("dae_root")));
    name = std::filesystem::path(name.substr(0, name.find('#'))).lexically_normal().generic_string();
    for (const std::string& other : package_->names()) {
        if (package_->part(name) == nullptr && lower_case(other).ends_with(".dae") &&
            !other.starts_with("__MACOSX"))
            name = other;
    }
    if (package_->part(name) == nullptr) import_.fail("the archive holds no .dae file");
    folder_ = name.substr(0, name.rfind('/') + 1);
    return package_->part(name);
}

bool Document::is_from_recent_blender() const {
    return tool_.starts_with("Blender ") && parse_number(std::string_view(tool_).substr(8, 3)) >= 2.8;
}

double Document::metres_per_unit() const {
    const double metres = number_of_word(attribute_of(root().child("asset").child("unit"), "meter"));
    return contains(positive, metres) ? metres : 1;
}

Element Document::find(std::string_view id, std::string_view tag, Element scope) const {
    if (id.starts_with('#')) id.remove_prefix(1);
    const std::string plain = unescaped(std::string(id));
    for (const std::string_view spelling : {id, std::string_view(plain)}) {
        for (const Element parent : {scope, Element()}) {
            if (const auto found = by_id_.find({spelling, tag, parent}); found != by_id_.end())
                return found->second;
        }
    }
    return {};
}

Element Document::follow(Element from, const char* attribute, std::string_view tag) const {
    const std::string_view url = attribute_of(from, attribute);
    // An input stands a level below the sources that it names.
    const Element scope = tag_of(from) == "input" ? from.parent().parent() : from.parent();
    Element found = find(url, tag, scope);
    if (!found && tag == "geometry") found = find(url, "controller");
    if (from && !found) {
        import_.warn("<{}> is left out: {} is {}", tag_of(from), quote(url),
                     url.find('#', 1) == url.npos ? "not in the file" : "in another file");
    }
    return found;
}

Element Document::input(Element parent, std::string_view semantic) const {
    return follow(parent.find_child([&](Element each) {
        return tag_of(each) == "input" && attribute_of(each, "semantic") == semantic;
    }),
                  "source", "source");
}

std::vector<double> Document::numbers(Element element) const {
    const std::string_view text = element.child_value();
    // Many elements may lead to one array, so every parsing counts.
    import_.check_expansion(parsed_ += 4 * static_cast<double>(text.size()));
    std::vector<double> all;
    for_each_word(text, [&](std::string_view word) { all.push_back(number_of_word(word)); });
    return all;
}

Items<double> Document::numbers_of_source(Element source) const {
    const Element array = array_of(*this, source);
    return accessed(source, array, numbers(array));
}

Items<std::string_view> Document::names_of_source(Element source) const {
    const Element array = array_of(*this, source);
    import_.check_expansion(parsed_ += 4 * static_cast<double>(std::string_view(array.child_value()).size()));
    return accessed(source, array, words_of(array));
}

ImageSource Document::image(Element element) {
    const Element origin = element.child("init_from");
    if (const Element hex = origin.child("hex") ? origin.child("hex") : element.child("data")) {
        const auto [entry, is_new] = embedded_images_.try_emplace(element);
        for (const std::string_view word : is_new ? words_of(hex) : std::vector<std::string_view>{}) {
            for (std::size_t at = 0; at + 1 < word.size(); at += 2) {
                unsigned char byte = 0;
                std::from_chars(&word[at], &word[at] + 2, byte, 16);
                entry->second += static_cast<char>(byte);
            }
        }
        return {name_of(element), std::nullopt, entry->second};
    }
    std::string name = trimmed((origin.child("ref") ? origin.child("ref") : origin).child_value());
    if (name.empty()) return {name_of(element)};
    if (auto bytes = decode_data_uri(name))
        return {name_of(element), std::nullopt,
                embedded_images_.try_emplace(element, std::move(*bytes)).first->second};
    if (name.starts_with("file://")) name.erase(0, 7);
    if (package_) {
        std::string plain = unescaped(name);
        std::ranges::replace(plain, '\\', '/');
        const std::string* bytes =
            package_->part(std::filesystem::path(folder_ + plain).lexically_normal().generic_string());
        const std::string ending = lower_case('/' + plain.substr(plain.rfind('/') + 1));
        for (const std::string& other : package_->names()) {
            if (bytes == nullptr && lower_case('/' + other).ends_with(ending)) bytes = package_->part(other);
        }
        if (bytes != nullptr) return {name, std::nullopt, *bytes};
    }
    return {name, find_uri(import_, name)};
}

}  // namespace equilux::collada
