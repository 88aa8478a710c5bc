#include <fmt/format.h>

#include "core/base/text.h"
#include "core/infer/dialect.h"
#include "core/infer/signature.h"
#include "core/weights/quantisation.h"
#include "ui/panels/inspector_page.h"
#include "ui/panels/sections.h"

namespace shapescope {
namespace {

constexpr std::size_t kFewOperands = 9;
constexpr std::size_t kFewListItems = 8;
constexpr std::size_t kMostListItems = 2000;

std::vector<Phrase> flowLinks(const Sheet& page) {
    return {page.action("flow", static_cast<std::size_t>(Flow::Upstream), "Upstream"),
            page.action("flow", static_cast<std::size_t>(Flow::Downstream), "Downstream")};
}

/// "axis 0 is time, axis 1 is batch", as the recurrent operators that the value meets see it.
std::string axisRoles(const Inference& inference, const TensorType& type) {
    std::vector<std::string> roles;
    for (std::size_t axis = 0; type.shape && axis < type.shape->size(); ++axis) {
        const CauseId cause = (*type.shape)[axis].from[0];
        const AxisRole role = cause ? inference.causes[cause].role : AxisRole::None;
        if (role != AxisRole::None)
            roles.push_back(fmt::format("axis {} is {}", axis, role == AxisRole::Batch ? "batch" : "time"));
    }
    return joined(roles, ", ");
}

void addGap(Sheet& page, const TensorType& type) {
    if (type.isComplete() || !type.gap) return;
    const Gap& gap = page.shown().inference().gaps[type.gap];
    const Phrase lead = page.quiet("Knowledge ends at ");
    if (gap.node) page.line(lead + page.name(gap.node, page.width() - lead.width));
    page.paragraph(page.muted((gap.node ? "There, " : "Unknown: ") + gap.reason + "."));
}

void addOperand(InspectorPage& page, std::string_view role, ValueId id, const Operator* op) {
    const Inference& inference = page.shown().inference();
    const bool withAxisRoles = op && op->family == Family::Recurrent;
    // As on the canvas, a tensor between a quantise and a dequantise has its own name and the narrow dtype.
    const FoldedGraph& folded = page.shown().outline().folded;
    const ValueId packed = folded.standIn[id] ? folded.packed[id] : ValueId();
    page.tensor(role, folded.drawn(id), page.binding, folded.lineDType(inference, packed ? packed : id));
    const TensorType& type = inference.types[id];
    const bool isLearnt = page.shown().model().values[id].kind == ValueKind::Weight && type.dtype != DType::Int64;
    if (type.contents && !type.isNumber && (!isLearnt || type.contents->size() == 1))
        page.line({}, page.quiet("holds ") + page.code(withOpenEnds(page.types().contents(type, kFewListItems), op)));
    if (const std::string roles = withAxisRoles ? axisRoles(inference, type) : ""; !roles.empty())
        page.line({}, page.quiet(roles));
}

void addOperands(InspectorPage& page, NodeId id, Fold which) {
    const Model& model = page.shown().model();
    const Node& node = model.nodes[id];
    const Operator* op = page.shown().inference().nodes[id].op;
    const bool areResults = which == Fold::Outputs;
    const std::vector<ValueId>& values = areResults              ? node.outputs
                                         : which == Fold::Inputs ? node.inputs
                                                                 : *node.captures;
    if (values.empty()) return;
    const auto roleAt = [&](std::size_t i) -> std::string {
        if (which == Fold::Captures) return {};
        if (node.function) {
            const Graph& function = model.graphs[node.function];
            const std::vector<ValueId>& formal = areResults ? function.outputs : function.inputs;
            if (i < formal.size()) return model.values[formal[i]].name;
        }
        return areResults ? outputName(op, node, i) : inputName(op, node, i);
    };
    page.heading(which == Fold::Captures
                     ? "Used by its bodies"
                     : std::string(areResults ? "Output" : "Input") + (values.size() == 1 ? "" : "s"));
    page.list(which, values.size(), kFewOperands, [&](std::size_t i) {
        if (!values[i]) return;
        // A weight goes by what is stored, not by the name of its dequantised form.
        const ValueId stored = areResults ? ValueId() : storedBehind(model, page.shown().inference(), values[i]);
        addOperand(page, roleAt(i), stored ? stored : values[i], op);
    });
}

void addAttributes(Sheet& page, NodeId id) {
    const Node& node = page.shown().model().nodes[id];
    if (std::ranges::all_of(node.attributes, onlyNamesInputs) && !node.function) return;
    const ShownModel& shown = page.shown();
    page.heading(dialectOf(shown.model().format).takesCalls ? "Arguments" : "Attributes");
    for (const auto& [role, body] : node.bodies()) {
        const bool dead = std::ranges::count(shown.inference().deadBranches, body) > 0;
        const Phrase size = page.quiet(" · " + counted(std::ssize(shown.model().graphs[body].nodes), "node") +
                                       (dead ? " · never taken" : ""));
        page.fact(role, page.name(body, page.width() - size.width) + size);
    }
    for (std::size_t number = 0; const Attribute& attribute : node.attributes) {
        if (onlyNamesInputs(attribute) || std::holds_alternative<GraphId>(attribute.data) ||
            std::holds_alternative<std::vector<GraphId>>(attribute.data))
            continue;
        const std::string whole =
            withOpenEnds(attributeText(shown.model(), node, attribute, kMostListItems), shown.inference().nodes[id].op);
        const Phrase brief = page.code(shortened(whole, 200));
        if (brief.width <= 2 * page.width()) {
            page.fact(attribute.name, brief);
        } else if (page.fold(Fold::Numbered, attribute.name, number++)) {
            page.paragraph(page.mono(shortened(whole, 10 * kMostListItems)));
        }
    }
}

void addNeedsOfNode(Sheet& page, NodeId id) {
    std::vector<const Constraint*> needs;
    for (const Constraint& each : page.shown().inference().constraints) {
        if (each.node == id) needs.push_back(&each);
    }
    if (needs.empty()) return;
    page.heading("Needs");
    page.list(Fold::Needs, needs.size(), 3, [&](std::size_t i) {
        page.paragraph(page.mono(styled(describePieces(*needs[i], page.shown().names()))) + "<br>" +
                       page.muted("for " + std::string(needs[i]->subject.text)));
    });
}

Metadata nodeMetadata(const Model& model, const Node& node) {
    const std::string domain = node.domain->empty() ? std::string(dialectOf(model.format).ownDomain) : *node.domain;
    Metadata entries{{"name", node.name}, {"operator", node.op}};
    if (!domain.empty())
        entries.emplace_back("domain", node.version > 0 ? fmt::format("{} {}", domain, node.version) : domain);
    if (node.scope) entries.emplace_back("module", model.scopePath(node.scope));
    entries.insert(entries.end(), node.metadata->begin(), node.metadata->end());
    return entries;
}

void addTypeFacts(InspectorPage& page, ValueId id) {
    const Value& value = page.shown().model().values[id];
    const TensorType& type = page.shown().inference().types[id];
    page.heading("Type");
    page.paragraph(page.typeOf(id, page.binding));
    addGap(page, type);
    // A runtime's own names go beside ours.
    const auto theirs = [&](std::string_view key) {
        const std::string_view text = lookUp(value.metadata, key);
        return text.empty() ? Phrase() : page.quiet(" · " + std::string(text));
    };
    if (type.dtype != DType::Unknown) page.fact("dtype", page.plain(infoOf(type.dtype).name) + theirs("ScalarType"));
    if (const ValueId narrow = page.shown().outline().folded.narrow[id])
        page.fact("quantised to", page.plain(infoOf(page.shown().inference().types[narrow].dtype).name));
    if (const MaybeInt count = page.binding.elementCount(type)) {
        const MaybeInt bytes = page.binding.bytes(type);
        page.fact("elements", page.plain((type.isUpperBound ? "at most " : "") + withThousands(*count)) +
                                  page.quiet(bytes ? " · " + humanBytes(*bytes) : ""));
    }
    if (const auto numbers = quantisationOf(page.shown().model(), page.shown().inference(), id)) {
        page.fact("quantised", page.plain(quantisationText(*numbers)));
    } else if (const auto scaling = scalingOf(page.shown().model(), page.shown().inference(), id)) {
        page.fact("quantised", page.plain(scaling->scaleText()));
    }
    if (value.kind != ValueKind::Weight && (type.hasWholeShape() || theirs("shape_dynamism").width > 0))
        page.fact("dynamism", page.plain(dynamismName(type.dynamism)) + theirs("shape_dynamism"));
    if (const std::string roles = axisRoles(page.shown().inference(), type); !roles.empty())
        page.fact("recurrence", page.plain(roles));
    if (value.kind == ValueKind::Weight || (!type.shape && type.dtype == DType::Unknown)) return;
    page.fact("known from", page.plain(type.source == TypeSource::Inferred   ? "inference"
                                       : type.source == TypeSource::Declared ? "the file"
                                                                             : "inference and the file"));
}

void addValuesInBrief(InspectorPage& page, ValueId id) {
    const TensorPtr& tensor = page.shown().model().values[id].constant;
    const TensorType& type = page.shown().inference().types[id];
    if (!tensor && !type.contents) return;
    page.heading("Values");
    const bool isListed = type.contents && (!tensor || type.contents->size() <= kFewListItems);
    if (isListed) page.paragraph(page.mono(page.types().contents(type, static_cast<std::size_t>(kMaxSmallElements))));
    if (!tensor) return;
    if (const Statistics* all = isListed ? nullptr : page.statistics.of(tensor)) {
        if (all->finite > 0) {
            page.fact("range", page.code(fmt::format("{:.4g} to {:.4g}", all->min, all->max)));
            page.fact("mean", page.code(fmt::format("{:.4g} ± {:.4g}", all->mean, all->deviation)));
            page.fact("zeros", page.plain(shareOfWhole(all->zeros, tensor->elementCount())));
        }
        if (const Int broken = all->nans + all->infinities; broken > 0)
            page.fact("NaN or infinite", page.tinted(withThousands(broken), page.theme().error));
    }
    if (tensor->storedCount) page.fact("sparse", page.plain(counted(*tensor->storedCount, "element") + " stored"));
    page.line(page.action("values", id.index(), "Histogram, heat map and numbers"));
}

/// Its consumers. For a weight, also those of its dequantised or cast forms, which are the layers.
std::vector<NodeId> usersOf(const Model& model, const Inference& inference, ValueId id) {
    std::vector<NodeId> layers;
    std::vector<NodeId> converters;
    std::vector<ValueId> forms{id};
    for (std::size_t next = 0; next < forms.size(); ++next) {
        for (const NodeId user : model.values[forms[next]].consumers) {
            const Node& node = model.nodes[user];
            const bool converts = !node.outputs.empty() && !node.inputs.empty() && node.inputs[0] == forms[next] &&
                                  storedBehind(model, inference, node.outputs[0]) == id && node.outputs[0] != id;
            if (converts) forms.push_back(node.outputs[0]);
            (converts ? converters : layers).push_back(user);
        }
    }
    layers.insert(layers.end(), converters.begin(), converters.end());
    return layers;
}

Metadata valueMetadata(const Model& model, ValueId id) {
    const Value& value = model.values[id];
    Metadata entries{{"id", value.name}};
    if (!value.declared->empty()) entries.emplace_back("declared as", declaredText(value.declared));
    if (value.constant && value.constant->external) {
        const auto& external = *value.constant->external;
        entries.emplace_back("stored in", external.location + " from byte " + withThousands(external.offset));
    }
    entries.insert(entries.end(), value.metadata->begin(), value.metadata->end());
    return entries;
}

} // namespace

void describeNode(InspectorPage& page, NodeId id) {
    const Model& model = page.shown().model();
    const Inference& inference = page.shown().inference();
    const Node& node = model.nodes[id];
    page.headline(shortName(model.format, node), node.name);
    std::vector<Phrase> links = flowLinks(page);
    if (const std::string url = referenceUrl(model.format, node); !url.empty()) {
        links.push_back({"<a href='" + html(url) + "' style='text-decoration:none'>" +
                         colored("Reference", page.theme().accent) + "</a>"});
    }
    page.actions(links);
    if (const Operator* op = inference.nodes[id].op) page.paragraph(page.muted(op->summary));
    addFindingsAt(page, page.found, id);
    addScales(page, id);
    addMeasured(page, id);
    addAttributes(page, id);
    for (const Fold which : {Fold::Inputs, Fold::Captures, Fold::Outputs}) addOperands(page, id, which);
    if (!node.outputs.empty() && node.outputs[0]) addGap(page, inference.types[node.outputs[0]]);
    addSource(page, id);
    addCost(page, *page.parts.of({id}), false);
    addNeedsOfNode(page, id);
    addFoldedMetadata(page, nodeMetadata(model, node));
}

void describeValue(InspectorPage& page, ValueId id) {
    const Model& model = page.shown().model();
    const Value& value = model.values[id];
    page.headline(value.label(), value.kind == ValueKind::Intermediate ? "tensor" : kindName(value.kind));
    if (!model.holdsOnlyWeights()) page.actions(flowLinks(page));
    addTypeFacts(page, id);
    const auto& placements = model.graphs[value.graph].plan.tensors;
    if (const auto place = std::ranges::find(placements, id, &MemoryPlan::Placement::value); place != placements.end())
        page.fact("planned",
                  page.plain(fmt::format("arena {}, offset {}", place->arena, withThousands(place->offset))));
    addValuesInBrief(page, id);
    addRecorded(page, id);
    if (value.producer) {
        page.heading("Made by");
        addNodeLine(page, value.producer);
    }
    const std::vector<NodeId> users = usersOf(model, page.shown().inference(), id);
    if (!users.empty()) page.heading("Used by");
    page.list(Fold::Users, users.size(), kFewOperands, [&](std::size_t i) { addNodeLine(page, users[i]); });
    if (value.producer) addSource(page, value.producer);
    addFoldedMetadata(page, valueMetadata(model, id));
}

void describeBlock(InspectorPage& page, BlockId id) {
    const Block& block = page.shown().outline().blocks[id];
    const ShownModel& shown = page.shown();
    const std::string& title = summaryOf(shown.model(), shown.inference(), shown.outline(), id).title;
    const std::string nodes = counted(block.nodeCount, "node");
    page.headline(title.empty() ? block.name : title,
                  title.empty() || block.isFound ? nodes : block.name + " · " + nodes);
    page.actions({page.action("block", id.index(),
                              page.shown().isOpen(id) ? "Close"
                              : block.isSeries()      ? "Unroll"
                                                      : "Open"),
                  page.action("picture", id.index(), "Copy picture")});
    if (block.isSeries()) page.paragraph(page.muted(*block.like));
    const PartOfView* summed = page.parts.of({.block = id});
    if (!summed) return;
    addEnds(page, Fold::Inputs, summed->inputs);
    addEnds(page, Fold::Outputs, summed->outputs);
    addCost(page, *summed, false);
    addHolds(page, summed->part);
    // That of its first layer, else that of its first operator.
    const Part& part = summed->part;
    if (part.work().empty() || !addSource(page, part.work().front().nodes.front())) {
        const auto boxed = std::ranges::find_if(part.kinds(), [](const Part::Kind& kind) { return kind.count > 0; });
        if (boxed != part.kinds().end()) addSource(page, boxed->first);
    }
    addFoldedMetadata(page, {{"path", block.path}});
}

} // namespace shapescope
