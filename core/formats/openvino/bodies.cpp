#include "core/formats/openvino/bodies.h"

#include <fmt/format.h>

#include "core/base/error.h"

namespace shapescope::openvino {
namespace {

using Entries = std::map<Int, pugi::xml_node>;

Int numberOf(pugi::xml_node element, const char* name, Int fallback = -1) {
    return element.attribute(name).as_llong(fallback);
}

/// By their ids.
std::map<Int, Int> positionsOfPorts(pugi::xml_node ports) {
    std::map<Int, Int> positions;
    for (Int position = 0; const pugi::xml_node port : ports.children("port"))
        positions[numberOf(port, "id")] = position++;
    return positions;
}

/// Some versions count the outer ports from 0 instead of giving their ids.
Entries entriesByPosition(pugi::xml_node layer, pugi::xml_node portMap, const char* side) {
    const std::map<Int, Int> positions = positionsOfPorts(layer.child(side));
    Entries byId;
    Entries byNumber;
    for (const pugi::xml_node entry : portMap.children(side)) {
        const Int port = numberOf(entry, "external_port_id");
        if (port >= 0) byNumber[port] = entry;
        if (positions.contains(port)) byId[positions.at(port)] = entry;
    }
    return byId.size() == byNumber.size() ? byId : byNumber;
}

ValueId endAt(const std::map<Int, ValueId>& ends, Int layer) {
    const auto found = ends.find(layer);
    if (found == ends.end() || !found->second) throw Error(fmt::format("a body lacks its layer {}", layer));
    return found->second;
}

ValueId endOf(const std::map<Int, ValueId>& ends, pugi::xml_node entry) {
    return endAt(ends, numberOf(entry, "internal_layer_id"));
}

/// 0 if the whole tensor passes.
Int partSizeOf(pugi::xml_node entry) {
    return entry.attribute("axis") ? numberOf(entry, "part_size", 1) : 0;
}

} // namespace

void tieBranch(pugi::xml_node layer, pugi::xml_node portMap, const Ends& ends, ModelBuilder& builder) {
    const Entries inputs = entriesByPosition(layer, portMap, "input");
    const auto ports = layer.child("input").children("port");
    for (Int position = 1, count = std::distance(ports.begin(), ports.end()); position < count; ++position) {
        builder.addInput(inputs.contains(position) ? endOf(ends.parameters, inputs.at(position))
                                                   : builder.newValue(ends.graph, fmt::format("unused:{}", position)));
    }
    for (const auto& [position, entry] : entriesByPosition(layer, portMap, "output"))
        builder.addOutput(ends.graph, endOf(ends.results, entry));
}

void tieLoop(pugi::xml_node layer, const Ends& ends, ModelBuilder& builder, Node& node) {
    const pugi::xml_node portMap = layer.child("port_map");
    const std::vector<ValueId>& results = builder.model().graphs[ends.graph].outputs;
    if (const pugi::xml_node counter = portMap.find_child_by_attribute("purpose", "current_iteration")) {
        builder.addInput(endOf(ends.parameters, counter));
        node.attributes.push_back({"counts", Int{1}});
    }
    if (const pugi::xml_node test = portMap.find_child_by_attribute("purpose", "execution_condition")) {
        builder.addOutput(ends.graph, endOf(ends.results, test));
        node.attributes.push_back({"tests", Int{1}});
    }
    std::map<Int, Int> backEdges;
    for (const pugi::xml_node edge : layer.child("back_edges").children("edge"))
        backEdges[numberOf(edge, "to-layer")] = numberOf(edge, "from-layer");

    std::map<std::string, std::vector<Int>> lists;
    const std::map<Int, Int> positions = positionsOfPorts(layer.child("input"));
    for (const bool isCarried : {true, false}) {
        for (const pugi::xml_node entry : portMap.children("input")) {
            const auto source = positions.find(numberOf(entry, "external_port_id"));
            const auto back = backEdges.find(numberOf(entry, "internal_layer_id"));
            if (source == positions.end() || isCarried != (back != backEdges.end())) continue;
            if (builder.model().values[endOf(ends.parameters, entry)].kind == ValueKind::Input) continue;
            builder.addInput(endOf(ends.parameters, entry));
            lists[isCarried ? "carried" : "taken"].push_back(source->second);
            if (isCarried) {
                builder.addOutput(ends.graph, endAt(ends.results, back->second));
            } else {
                std::vector<Int>& cuts = lists["cuts"];
                cuts.insert(cuts.end(), {numberOf(entry, "axis", 0), partSizeOf(entry), numberOf(entry, "start", 0),
                                         numberOf(entry, "end")});
            }
        }
    }
    const auto firstCarried = results.end() - std::ssize(lists["carried"]);
    const std::vector<ValueId> carried(firstCarried, results.end());
    Int others = 0;
    for (const auto& [position, entry] : entriesByPosition(layer, portMap, "output")) {
        const ValueId result = endOf(ends.results, entry);
        Int slot = std::ranges::find(carried, result) - carried.begin();
        if (slot == std::ssize(carried) || entry.attribute("axis")) {
            slot = std::ssize(carried) + others++;
            builder.addOutput(ends.graph, result);
        }
        std::vector<Int>& given = lists["given"];
        given.insert(given.end(), {slot, numberOf(entry, "axis", 0), entry.attribute("axis") ? 1 : 0});
    }
    for (auto& [name, list] : lists) node.attributes.push_back({name, std::move(list)});
}

} // namespace shapescope::openvino
