#include "core/measure/onnx/tensorrt_profile.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/json_file.h"
#include "core/measure/onnx/kernel_names.h"

// A layer's name lists the nodes that it was made of: "a + b", "PWN(a, b)", "a || b". "{ForeignNode[a...b]}" has those
// from a to b, "Reformatting CopyNode for Input Tensor 0 to a" serves a, and kernels that start with "__my" tell
// nothing.

namespace shapescope::onnx {
namespace {

class LayerPlacer {
public:
    explicit LayerPlacer(const Document& document) : document_(document), names_(document.model()) {}

    void place(Kernel& layer) {
        constexpr std::string_view kServes = " to ";
        std::string_view name = layer.name;
        const bool isCopy = name.starts_with("Reformatting ") || name.ends_with(" copy");
        if (isCopy && name.find(kServes) != std::string_view::npos)
            name.remove_prefix(name.find(kServes) + kServes.size());
        layer.nodes = nodesListedIn(name);
        if (!isCopy && name.starts_with("{ForeignNode[") && layer.nodes.size() == 2)
            layer.nodes = stretchOf(layer.nodes[0], layer.nodes[1]);
        std::ranges::stable_partition(layer.nodes, [&](NodeId id) { return doesHeavyWork(document_.inference(), id); });
        if (layer.nodes.empty()) {
            const bool isNameless =
                name.starts_with("__my") || name.starts_with("(Unnamed") || name.find("_myl") != std::string_view::npos;
            layer.origin = isNameless || isCopy ? Kernel::Origin::Opaque : Kernel::Origin::Unknown;
        } else if (isCopy) {
            layer.nodes.resize(1);
            layer.op = "copy";
            layer.origin = Kernel::Origin::Added;
        } else {
            layer.origin = names_.nodes(name).empty() ? Kernel::Origin::Fused : Kernel::Origin::Node;
        }
    }

private:
    std::vector<NodeId> nodesListedIn(std::string_view name) const {
        if (!names_.nodes(name).empty()) return {names_.nodes(name).front()};
        std::string parted(name);
        for (std::size_t dots = parted.find("..."); dots != std::string::npos; dots = parted.find("...", dots))
            parted.replace(dots, 3, "   ");
        std::ranges::replace_if(
            parted, [](char c) { return std::string_view("+|,()[]{}").find(c) != std::string_view::npos; }, ' ');
        std::vector<NodeId> nodes;
        std::set<NodeId> seen;
        for (const std::string_view part : split(parted, ' ')) {
            // "(Unnamed Layer* 12)" must not pass for a value that is called 12.
            const NodeId node = parseInt(part) ? NodeId() : nodeAtStartOf(names_, part);
            if (node && seen.insert(node).second) nodes.push_back(node);
        }
        return nodes;
    }

    /// Those that lie on a way from the first to the last.
    std::vector<NodeId> stretchOf(NodeId first, NodeId last) {
        const Model& model = document_.model();
        std::vector<NodeId> nodes{last};
        for (std::size_t next = 0; next < nodes.size(); ++next) {
            model.nodes[nodes[next]].forEachOperand([&](ValueId operand) {
                const NodeId producer = model.values[operand].producer;
                if (producer && producer >= first && inStretches_.insert(producer).second) nodes.push_back(producer);
            });
        }
        std::ranges::sort(nodes);
        return nodes;
    }

    const Document& document_;
    NameIndex names_;
    std::set<NodeId> inStretches_;
};

} // namespace

Profile readLayerProfile(std::string_view bytes, const Document& document, const Progress& progress) {
    const Json entries = parseJson(bytes);
    if (!entries.is_array()) throw Error("a layer profile must be a list");
    LayerPlacer placer(document);
    Profile profile;
    for (const Json& entry : entries) {
        progress.throwIfCancelled();
        if (const MaybeInt count = asInt(field(entry, "count"), "the count")) profile.runs = *count;
        if (!field(entry, "averageMs").is_number()) continue;
        Kernel& layer = profile.kernels.emplace_back(Kernel{std::string(textField(entry, "name"))});
        layer.microseconds = 1000 * field(entry, "averageMs").get<double>();
        placer.place(layer);
    }
    return profile;
}

} // namespace shapescope::onnx
