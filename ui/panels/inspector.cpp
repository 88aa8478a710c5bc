#include "ui/panels/inspector.h"

#include <QTimer>

#include <fmt/format.h>

#include "core/analysis/deployment.h"
#include "core/analysis/weight_tree.h"
#include "core/base/text.h"
#include "core/document/summary.h"
#include "core/formats/formats.h"
#include "core/infer/dialect.h"
#include "core/infer/signature.h"
#include "ui/panels/sections.h"

namespace shapescope {
namespace {

constexpr std::size_t kMostListed = 200;
constexpr std::size_t kMostEnds = 8;
constexpr std::size_t kMostListItems = 2000;

/// A page, with all else that the inspector tells of.
struct InspectorPage : Page {
    const Binding& binding;
    const Findings& found;
    LiveFormulas& formulas;
};

void addFlowLinks(Page& page) {
    const auto flow = [&](Flow which, const QString& text) {
        return link("flow", static_cast<std::size_t>(which), colored(text, page.theme().accent));
    };
    page.row("highlight", flow(Flow::Upstream, "upstream") + page.muted(" · ") + flow(Flow::Downstream, "downstream"));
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

void addGap(Page& page, const TensorType& type) {
    if (type.isComplete() || !type.gap) return;
    const Gap& gap = page.shown().inference().gaps[type.gap];
    page.row("unknown", (gap.node ? "Knowledge ends at " + page.to(gap.node) + ": " : QString()) +
                            html(printable(gap.reason)) + ".");
}

void addOperands(InspectorPage& page, std::string_view heading, const std::vector<ValueId>& values,
                 const std::function<std::string(std::size_t)>& nameAt, bool withRoles) {
    if (values.empty()) return;
    page.heading(heading);
    const Inference& inference = page.shown().inference();
    for (std::size_t i = 0; i < std::min(values.size(), kMostListed); ++i) {
        if (!values[i]) continue;
        const TensorType& type = inference.types[values[i]];
        QString markup = page.to(values[i]) + "<br>" + page.typeOf(values[i], page.binding);
        if (type.contents && !type.isNumber)
            markup += "<br>" + page.muted("holds ") + page.mono(page.types().contents(type, 16));
        if (const std::string roles = withRoles ? axisRoles(inference, type) : ""; !roles.empty())
            markup += "<br>" + page.muted(roles);
        page.row(nameAt(i), markup);
    }
    if (values.size() > kMostListed) page.row("", page.muted(fmt::format("and {} more", values.size() - kMostListed)));
}

void addAttributes(Page& page, const Node& node) {
    if (std::ranges::all_of(node.attributes, onlyNamesInputs) && !node.function) return;
    const ShownModel& shown = page.shown();
    page.heading(dialectOf(shown.model().format).takesCalls ? "Arguments" : "Attributes");
    for (const auto& [role, body] : node.bodies()) {
        const bool dead = std::ranges::count(shown.inference().deadBranches, body) > 0;
        page.row(role,
                 page.to(body) + page.muted(" · " + counted(std::ssize(shown.model().graphs[body].nodes), "node") +
                                            (dead ? " · never taken" : "")));
    }
    for (const Attribute& attribute : node.attributes) {
        if (onlyNamesInputs(attribute) || std::holds_alternative<GraphId>(attribute.data) ||
            std::holds_alternative<std::vector<GraphId>>(attribute.data))
            continue;
        page.row(attribute.name, page.mono(shortened(attributeText(shown.model(), node, attribute, kMostListItems),
                                                     10 * kMostListItems)));
    }
}

void describeNode(InspectorPage& page, NodeId id) {
    const ShownModel& shown = page.shown();
    const Model& model = shown.model();
    const Inference& inference = shown.inference();
    const Node& node = model.nodes[id];
    const Operator* op = inference.nodes[id].op;
    const std::string url = referenceUrl(model.format, node);
    const std::string domain = node.domain.empty() ? std::string(dialectOf(model.format).ownDomain) : node.domain;
    page.heading("Node");
    page.title(shortName(model.format, node),
               page.muted(node.version > 0 ? fmt::format("{} {}", domain, node.version) : domain),
               url.empty() ? ""
                           : "<a href='" + html(url) + "' style='text-decoration:none'>" +
                                 colored("Reference", page.theme().accent) + "</a>");
    if (op) page.paragraph(page.muted(op->summary));
    addFindingsAt(page, page.found, id);
    if (const std::string_view source = lookUp(node.metadata, "source"); !source.empty())
        page.paragraph(page.mono(printable(shortened(source, 600))) + "<br>" +
                       page.muted(lookUp(node.metadata, "location")));
    page.row("name", page.mono(node.name));
    if (shortName(model.format, node) != node.op) page.row("operator", page.mono(node.op));
    if (node.scope) page.row("module", page.mono(model.scopePath(node.scope)));
    addCosts(page, page.binding, page.formulas, std::array{id});
    for (const Constraint& each : inference.constraints) {
        if (each.node == id)
            page.row("needs", page.mono(styled(describePieces(each, shown.names()))) + "<br>" +
                                  page.muted("for " + std::string(each.subject.text)));
    }
    if (!node.outputs.empty() && node.outputs[0]) addGap(page, inference.types[node.outputs[0]]);
    addFlowLinks(page);

    const Graph* function = node.function ? &model.graphs[node.function] : nullptr;
    const bool recurrent = op && op->family == Family::Recurrent;
    addOperands(
        page, "Inputs", node.inputs,
        [&](std::size_t i) {
            return function && i < function->inputs.size() ? model.values[function->inputs[i]].name
                                                           : inputName(op, node, i);
        },
        recurrent);
    addOperands(
        page, "Used by its bodies", node.captures, [](std::size_t) { return std::string(); }, false);
    addOperands(
        page, "Outputs", node.outputs,
        [&](std::size_t i) {
            return function && i < function->outputs.size() ? model.values[function->outputs[i]].name
                                                            : outputName(op, node, i);
        },
        recurrent);
    addAttributes(page, node);
    Metadata rest = node.metadata;
    std::erase_if(rest, [&](const auto& entry) {
        return !lookUp(node.metadata, "source").empty() && (entry.first == "source" || entry.first == "location");
    });
    page.metadata(rest);
}

void describeValue(InspectorPage& page, ValueId id) {
    const ShownModel& shown = page.shown();
    const Model& model = shown.model();
    const Value& value = model.values[id];
    const TensorType& type = shown.inference().types[id];
    page.heading(value.kind == ValueKind::Intermediate ? "tensor" : kindName(value.kind));
    page.title(shortened(value.label(), 200));
    if (value.label() != value.name) page.row("id", page.mono(value.name));
    // ExecuTorch's own names go beside ours.
    const auto theirs = [&](std::string_view key) {
        return lookUp(value.metadata, key).empty() ? QString()
                                                   : page.muted(" · " + std::string(lookUp(value.metadata, key)));
    };
    page.row("type", page.typeOf(id, page.binding));
    if (type.dtype != DType::Unknown)
        page.row("dtype", page.mono(std::string(infoOf(type.dtype).name)) + theirs("ScalarType"));
    addGap(page, type);
    if (type.hasWholeShape() || !theirs("shape_dynamism").isEmpty())
        page.row("dynamism", html(dynamismName(type.dynamism)) + theirs("shape_dynamism"));
    if (const std::string roles = axisRoles(shown.inference(), type); !roles.empty())
        page.row("recurrence", html(roles));
    if (const MaybeInt count = page.binding.elementCount(type)) {
        const MaybeInt bytes = page.binding.bytes(type);
        page.row("elements", html((type.isUpperBound ? "at most " : "") + withThousands(*count) +
                                  (bytes ? " · " + humanBytes(*bytes) : "")));
    }
    if (type.shape || type.dtype != DType::Unknown) {
        page.row("source", type.source == TypeSource::Inferred   ? "inferred"
                           : type.source == TypeSource::Declared ? "declared in the file"
                                                                 : "inferred, and filled in from the file");
    }
    if (!value.declared.empty()) page.row("declared as", page.mono(declaredText(value.declared)));
    if (type.contents)
        page.row("holds", page.mono(page.types().contents(type, static_cast<std::size_t>(kMaxSmallElements))));
    if (value.constant && value.constant->storedCount)
        page.row("sparse", html(counted(*value.constant->storedCount, "element") + " stored"));
    const auto& placements = model.graphs[value.graph].plan.tensors;
    if (const auto place = std::ranges::find(placements, id, &MemoryPlan::Placement::value); place != placements.end())
        page.row("planned", html(fmt::format("arena {}, offset {}", place->arena, withThousands(place->offset))));
    if (value.quantisation) page.row("quantised", page.mono(quantisationText(*value.quantisation)));
    if (value.constant && value.constant->external) {
        page.row("stored in", page.mono(value.constant->external->location) +
                                  page.muted(" from byte " + withThousands(value.constant->external->offset)));
    }
    addFlowLinks(page);
    const auto nodeRow = [&](NodeId node) { page.row(shortName(model.format, model.nodes[node]), page.to(node)); };
    if (value.producer) {
        page.heading("Made by");
        nodeRow(value.producer);
    }
    if (!value.consumers.empty()) page.heading("Used by");
    std::ranges::for_each(value.consumers | std::views::take(kMostListed), nodeRow);
    if (value.consumers.size() > kMostListed)
        page.row("", page.muted(fmt::format("and {} more", value.consumers.size() - kMostListed)));
    Metadata rest = value.metadata;
    std::erase_if(rest, [](const auto& entry) {
        return entry.first == "name" || entry.first == "ScalarType" || entry.first == "shape_dynamism";
    });
    page.metadata(rest);
}

void describeBlock(InspectorPage& page, BlockId id) {
    const Outline& outline = page.shown().outline();
    const Block& block = outline.blocks[id];
    page.heading("Block");
    page.title(block.name, {},
               link("block", id.index(),
                    colored(page.shown().isOpen(id) ? "Close"
                            : block.isSeries()      ? "Unroll"
                                                    : "Open",
                            page.theme().accent)));
    if (block.isSeries()) page.paragraph(page.muted(block.like));
    page.row("path", page.mono(block.path));
    page.row("nodes", html(withThousands(block.nodeCount)));
    if (block.arithmeticCount > 0)
        page.row("folded", html(withThousands(block.arithmeticCount) + " of shape arithmetic"));
    addCosts(page, page.binding, page.formulas, nodesIn(*page.shown().scene().source, id));
    std::vector<ValueId> inputs = block.links;
    std::vector<ValueId> outputs;
    for (const Passage& passage : block.passages) {
        if (passage.from == Passage::kBorder) inputs.push_back(passage.value);
        if (passage.to.front() == Passage::kBorder) outputs.push_back(passage.value);
    }
    addOperands(
        page, "Inputs", inputs, [](std::size_t i) { return std::to_string(i); }, false);
    addOperands(
        page, "Outputs", outputs, [](std::size_t i) { return std::to_string(i); }, false);
}

void addEnds(InspectorPage& page, std::string_view heading, const std::vector<ValueId>& values) {
    if (values.empty()) return;
    page.heading(heading);
    for (const ValueId value : values | std::views::take(kMostEnds))
        page.paragraph(page.to(value) + "<br>" + page.typeOf(value, page.binding));
    if (values.size() > kMostEnds)
        page.paragraph(page.muted(fmt::format("and {} more; search finds them by name", values.size() - kMostEnds)));
}

void describeGraph(InspectorPage& page) {
    const ShownModel& shown = page.shown();
    const Model& model = shown.model();
    const Graph& graph = model.graphs[shown.graph()];
    const bool isMain = graph.kind == GraphKind::Main;
    page.heading(isMain ? "model" : kindName(graph.kind));
    page.title(isMain ? modelTitle(shown.document().file()) : graph.name);
    if (isMain) page.row("format", html(printable(formatLine(model))));
    if (graph.owner) page.row(graph.kind == GraphKind::Function ? "first call" : "body of", page.to(graph.owner));
    if (model.holdsOnlyWeights()) {
        page.row("tensors", html(withThousands(std::ssize(graph.values))));
    } else {
        page.row("nodes", html(withThousands(std::ssize(graph.nodes))));
    }
    if (isMain) page.row("parameters", html(withThousands(shown.document().cost().parameters())));
    for (const auto& [domain, version] : graph.opsets) {
        if (!domain.empty()) page.row("imports", html(printable(fmt::format("{} {}", domain, version))));
    }
    addEnds(page, "Inputs", graph.inputs);
    addEnds(page, "Outputs", graph.outputs);
    addFormulas(page, page.formulas, graph.nodes);
    const auto addFacts = [&](std::string_view heading, const Facts& facts) {
        if (!facts.empty()) page.heading(heading);
        for (const auto& [name, text] : facts) page.row(name, html(printable(text)));
    };
    if (model.holdsOnlyWeights()) addFacts("By dtype", weightsByDType(model, shown.inference()));
    if (graph.isEntry()) {
        addFacts("Delegates", delegationFacts(model, shown.graph()));
        addFacts("File", fileFacts(model));
    }
    if (!graph.defaults.empty()) page.heading("Defaults");
    for (const Attribute& attribute : graph.defaults)
        page.row(attribute.name, page.mono(attributeText(model, {}, attribute, kMostListed)));
    Metadata metadata = isMain ? model.metadata : Metadata();
    metadata.insert(metadata.end(), graph.metadata.begin(), graph.metadata.end());
    page.metadata(metadata);
}

void describeSelection(InspectorPage& page, const Selection& selection) {
    if (selection.node) return describeNode(page, selection.node);
    if (selection.value) return describeValue(page, selection.value);
    if (selection.block && selection.block != Outline::kRoot) return describeBlock(page, selection.block);
    describeGraph(page);
}

} // namespace

Inspector::Inspector(const ShownModel& shown, const BoundSizes& sizes, const LiveFindings& found, Selector& selector,
                     Navigation& navigation, const Preferences& preferences, QWidget* parent)
    : PageView(shown, selector, navigation, parent), formulas_(shown, this) {
    setObjectName("inspector");
    setAccessibleName("Inspector");
    const auto refresh = [this, &shown, &sizes, &found, &selector, &preferences](bool fromTop) {
        if (!shown.isLoaded()) return;
        InspectorPage page{{shown, preferences.theme()}, sizes.binding(), found.all(), formulas_};
        if (selector.why()) addWhy(page, *selector.why());
        describeSelection(page, selector.selection());
        present(page.finish(), fromTop);
    };
    const auto refreshInPlace = [refresh] { refresh(false); };
    connect(&selector, &Selector::selectionChanged, this, [refresh] { refresh(true); });
    // Laying the page out takes as long as the rest of a slider's frame, so a quick drag shows only where it pauses.
    auto* pause = new QTimer(this);
    pause->setObjectName("inspectorPause");
    pause->setSingleShot(true);
    pause->setInterval(50);
    connect(pause, &QTimer::timeout, this, refreshInPlace);
    connect(&sizes, &BoundSizes::changed, this, [refresh, pause] {
        if (!pause->isActive()) refresh(false);
        pause->start();
    });
    connect(&selector, &Selector::highlightChanged, this, refreshInPlace);
    connect(&preferences, &Preferences::optionsChanged, this, refreshInPlace);
    connect(&formulas_, &LiveFormulas::arrived, this, refreshInPlace);
    connect(&found, &LiveFindings::changed, this, [refresh, &selector] {
        if (selector.selection().node) refresh(false);
    });
}

} // namespace shapescope
