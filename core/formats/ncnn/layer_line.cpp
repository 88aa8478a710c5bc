#include "core/formats/ncnn/layer_line.h"

#include <fmt/format.h>
#include <QByteArray>
#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"

namespace shapescope::ncnn {
namespace {

/// A counted array has its key below this, and its length as its first number.
constexpr Int kArrayKey = -23300;

/// Spaces between quotes stay in their word.
std::vector<std::string_view> wordsOfLine(std::string_view line) {
    std::vector<std::string_view> found;
    for (line = trimmed(line); !line.empty();) {
        std::size_t end = line.find_first_of(" \t\"");
        if (end != std::string_view::npos && line[end] == '"') end = line.find_first_of(" \t", line.find('"', end + 1));
        found.push_back(line.substr(0, end));
        line = trimmed(line.substr(found.back().size()));
    }
    return found;
}

Argument numberFrom(std::string_view text) {
    if (const MaybeInt whole = parseInt(text)) return Argument::ofInteger(*whole);
    bool isNumber = false;
    const double real = QByteArray(text.data(), std::ssize(text)).toDouble(&isNumber);
    return isNumber && std::isfinite(real) ? Argument::ofReal(real) : Argument::ofText(std::string(text));
}

void addSetting(std::string_view word, LayerLine& layer) {
    const std::size_t sign = word.find('=');
    const MaybeInt key = parseInt(word.substr(0, sign));
    if (!key || sign == std::string_view::npos) throw Error(fmt::format("\"{}\" is no key=value", shortened(word, 40)));
    const std::string_view text = word.substr(sign + 1);
    if (text.starts_with('"')) {
        layer.settings[*key] = Argument::ofText(std::string(text.substr(1, text.rfind('"') - 1)));
        return;
    }
    std::vector<Argument> items;
    for (const std::string_view item : split(text, ',')) {
        if (!item.empty()) items.push_back(numberFrom(item));
    }
    if (items.empty()) throw Error(fmt::format("the key {} has no value", *key));
    if (*key > kArrayKey) {
        layer.settings[*key] = text.find(',') == std::string_view::npos ? items.front() : Argument::ofList(items);
        return;
    }
    if (items.front().integer != std::ssize(items) - 1)
        throw Error(fmt::format("the array {} has not the length that it states", *key));
    layer.settings[kArrayKey - *key] = Argument::ofList({items.begin() + 1, items.end()});
}

LayerLine layerFrom(const std::vector<std::string_view>& parts) {
    constexpr Int kHead = 4;
    const Int inputs = parts.size() < kHead ? -1 : parseInt(parts[2]).value_or(-1);
    const Int outputs = parts.size() < kHead ? -1 : parseInt(parts[3]).value_or(-1);
    if (inputs < 0 || outputs < 0 || inputs > std::ssize(parts) - kHead - std::min(outputs, std::ssize(parts)))
        throw Error("a layer needs a type, a name, two counts and as many blobs");
    const auto firstOutput = parts.begin() + kHead + inputs;
    LayerLine layer{std::string(parts[0]),
                    std::string(parts[1]),
                    {parts.begin() + kHead, firstOutput},
                    {firstOutput, firstOutput + outputs}};
    for (const std::string_view word : std::span(firstOutput + outputs, parts.end())) addSetting(word, layer);
    return layer;
}

} // namespace

Int LayerLine::number(Int key, Int fallback) const {
    const auto found = settings.find(key);
    return found == settings.end() ? fallback : std::clamp<Int>(found->second.integer, INT32_MIN, INT32_MAX);
}

std::vector<LayerLine> parseLayers(std::string_view text, const Progress& progress) {
    constexpr std::size_t kHeadWords = 3; // the magic number, and the counts of layers and blobs
    std::vector<std::string_view> head;
    std::vector<LayerLine> layers;
    const auto stated = [&] { return head.size() < kHeadWords ? kMaxInt : parseInt(head[1]).value_or(kMaxInt); };
    for (Int number = 0; const std::string_view line : split(text, '\n')) {
        progress.throwIfCancelled();
        ++number;
        const std::vector<std::string_view> parts = wordsOfLine(line);
        if (head.size() < kHeadWords) {
            head.insert(head.end(), parts.begin(), parts.end());
        } else if (!parts.empty() && std::ssize(layers) < stated()) {
            try {
                layers.push_back(layerFrom(parts));
            } catch (const Error& error) {
                throw Error(fmt::format("line {} of this ncnn model: {}", number, error.what()));
            }
        }
    }
    if (stated() == kMaxInt || stated() <= 0)
        throw Error("this ncnn model has no count of layers after its first line");
    if (std::ssize(layers) < stated())
        throw Error(
            fmt::format("this ncnn model is cut short: it has {} of {}", layers.size(), counted(stated(), "layer")));
    return layers;
}

} // namespace shapescope::ncnn
