#include "ui/state/session.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/layout/opening.h"
#include "core/symbolic/parse.h"

namespace shapescope {
namespace {

template <typename Key, typename Items>
Key findNamed(const std::vector<Key>& ids, const Items& items, const std::string& name) {
    const auto found = std::ranges::find_if(ids, [&](Key id) { return items[id].name == name; });
    return found == ids.end() ? Key() : *found;
}

} // namespace

Session::Session(const QString& path, const OpenRequest& request, Preferences& preferences)
    : path_(path), preferences_(preferences), plan_{path.toStdString(), true}, watcher_(path) {
    if (QSettings* settings = preferences.settings()) plan_.saved = loadView(*settings, path);
    if (!request.sizes.empty()) plan_.saved.sizing = {}; // the same command must mean the same every time
    plan_.request = request;
    plan_.options = preferences.options();
    settled_ = plan_;
    connect(&preferences, &Preferences::optionsChanged, this, &Session::applyOptions);
    connect(&watcher_, &FileWatcher::settled, this, &Session::reload);
    connect(&job_, &Job::cancelled, this, &Session::abandonPlan);
    connect(&job_, &Job::failed, this, [this](const QString& cause) {
        abandonPlan();
        Q_EMIT failed(cause);
    });
    const std::optional<Camera>& camera = plan_.saved.spot.camera;
    const bool resumes = camera && request.graph.empty() && request.scope.empty() && !request.expand;
    run(resumes ? Arrival{Arrival::Kind::Restore, *camera} : Arrival{Arrival::Kind::First});
}

Session::~Session() {
    releaseInBackground(std::move(view_));
}

void Session::run(Arrival arrival) {
    if (arrival.kind != Arrival::Kind::Stay) arrival_ = arrival;
    if (plan_.read) plan_.reveal = {}; // its ids are those of the old model
    job_.start([this, plan = plan_, before = view_](const Progress& progress) -> std::function<void()> {
        return [this, view = std::make_shared<const View>(prepareView(plan, before.get(), progress))] { adopt(view); };
    });
}

void Session::abandonPlan() {
    SymbolValues values = plan_.reinfer ? settled_.saved.sizing.values : plan_.saved.sizing.values;
    plan_ = settled_;
    plan_.saved.sizing.values = std::move(values);
    arrival_ = {};
    nodeToSelect_.clear();
}

void Session::adopt(const std::shared_ptr<const View>& view) {
    std::shared_ptr<const View> before = std::exchange(view_, view);
    const bool newDocument = !before || before->document() != view->document();
    const bool newOutline = !before || &before->scene.outline() != &outline();
    if (before && newOutline) carrySelectionOver(*before);
    if (!plan_.reveal.empty()) selection_ = plan_.reveal;
    if (!nodeToSelect_.empty())
        selection_ = {findNamed(model().graphs[graph()].nodes, model().nodes, std::exchange(nodeToSelect_, {}))};
    if (view->scope && view->scope != Outline::kRoot) {
        selection_ = {.block = view->scope};
        arrival_ = {Arrival::Kind::Reveal};
    }
    if (!plan_.request.sizes.empty()) plan_.saved.sizing.values = view->values;
    plan_.saved.sizing.assumptions = inference().assumptions;
    plan_.saved.spot = {graph() == Model::kMainGraph ? "" : model().graphs[graph()].name,
                        openPaths(outline(), view->open)};
    plan_ = settled_ = {plan_.path, false, false, plan_.saved, {}, plan_.options};

    appearance_.theme = &preferences_.theme();
    appearance_.colorMode = plan_.options.colorMode;
    if (newOutline)
        appearance_.highlight = newDocument || !appearance_.highlight
                                    ? nullptr
                                    : std::make_shared<Highlight>(appearance_.highlight->marks, model(), outline());
    if (newDocument) highlightedSymbol_ = {};
    if (newDocument) why_.reset();
    if (newOutline && appearance_.differences)
        appearance_.differences =
            newDocument ? nullptr : std::make_shared<Differences>(appearance_.differences->nodes, outline());
    bind();
    if (newDocument || !std::ranges::equal(before->scene.source->names, names())) Q_EMIT documentChanged();
    const Arrival arrival = std::exchange(arrival_, {});
    appearance_.selected = {};
    Q_EMIT sceneChanged(arrival);
    select(selection_);
    if (arrival.kind == Arrival::Kind::Reveal) Q_EMIT revealed();
    releaseInBackground(std::move(before));
}

void Session::carrySelectionOver(const View& before) {
    const Model& old = before.document()->model();
    const Graph& now = model().graphs[graph()];
    const Selection was = std::exchange(selection_, {});
    if (old.graphs[before.scene.outline().folded.graph].name != now.name) return;
    if (was.node) selection_.node = findNamed(now.nodes, model().nodes, old.nodes[was.node].name);
    if (was.value) selection_.value = findNamed(now.values, model().values, old.values[was.value].name);
    if (was.block) selection_.block = outline().find(before.scene.outline().blocks[was.block].path);
}

std::string Session::nameOf(const Selection& selection) const {
    if (selection.node) return model().nodes[selection.node].name;
    if (selection.value) return model().values[selection.value].name;
    return selection.block ? outline().blocks[selection.block].path : std::string();
}

void Session::select(const Selection& selection) {
    // Following the chain keeps it; picking anything else ends it.
    const auto isPicked = [&](ValueId step) {
        return step == selection.value || (selection.node && model().values[step].producer == selection.node);
    };
    if (why_ && std::ranges::none_of(why_->path, isPicked)) setMarks({});
    selection_ = selection;
    const Member member = memberFor(model(), outline(), selection);
    const bool isLineOrRow = selection.value && member.unit && outline().folded.units[member.unit].node;
    appearance_.selected = {isLineOrRow ? Member() : member, selection.value};
    Q_EMIT selectionChanged();
}

void Session::reveal(const Selection& selection) {
    const Member member = memberFor(model(), outline(), selection);
    const GraphId holder = graphOf(model(), selection);
    if (holder && holder != graph() && !member.unit) {
        leaveFor({});
        plan_.reveal = selection;
        return run({Arrival::Kind::Reveal});
    }
    select(selection);
    OpenBlocks open = view_->open;
    if (member != Member() && openAround(outline(), member, open)) return setOpenBlocks(open, {Arrival::Kind::Reveal});
    Q_EMIT revealed();
}

void Session::setMarks(std::optional<Marks> marks, std::optional<Why> why) {
    why_ = std::move(why);
    appearance_.highlight = marks ? std::make_shared<Highlight>(std::move(*marks), model(), outline()) : nullptr;
    Q_EMIT appearanceChanged();
}

void Session::highlight(Flow flow) {
    if (!selection_.node && !selection_.value) return;
    highlightedSymbol_ = {};
    setMarks(reachable(model(), selection_.node, selection_.value, flow));
}

void Session::explain(ValueId value, Int axis) {
    const std::optional<Shape>& shape = inference().types[value].shape;
    Why why = shape && axis < std::ssize(*shape) ? traceAxis(model(), inference(), value, axis) : Why();
    if (!why.steps.empty()) {
        highlightedSymbol_ = {};
        Marks marks = marksOf(model(), why);
        setMarks(std::move(marks), std::move(why));
    }
    select({.value = value});
}

void Session::toggleHighlight(SymbolId symbol) {
    highlightedSymbol_ = symbol == highlightedSymbol_ ? SymbolId() : symbol;
    setMarks(highlightedSymbol_ ? std::optional(carrying(model(), inference(), symbol)) : std::nullopt);
}

void Session::markDifferences(IdVector<NodeId, Difference> nodes) {
    appearance_.differences = std::make_shared<Differences>(std::move(nodes), outline());
    Q_EMIT appearanceChanged();
}

void Session::clearMarks() {
    highlightedSymbol_ = {};
    setMarks({});
    select({});
}

void Session::setOpenBlocks(const OpenBlocks& open, Arrival arrival) {
    plan_.saved.spot = {settled_.saved.spot.graph, openPaths(outline(), open)};
    plan_.reveal = {};
    run(arrival);
}

void Session::setOpen(BlockId block, bool isOpen, bool deep) {
    // From the plan, so that a click made while the last one is still being laid out adds to it.
    OpenBlocks open = view_->open;
    if (const Spot& spot = plan_.saved.spot;
        job_.isRunning() && spot.openBlocks && spot.graph == settled_.saved.spot.graph) {
        for (const BlockId id : open.ids()) open[id] = spot.openBlocks->contains(outline().blocks[id].path);
    }
    open[block] = isOpen;
    if (deep) setOpenDeep(outline(), block, isOpen, open);
    if (isOpen) openAround(outline(), {.block = block}, open);
    setOpenBlocks(open);
}

void Session::expandTo(int levels) {
    setOpenBlocks(openLevels(outline(), levels), {levels == 0 ? Arrival::Kind::First : Arrival::Kind::Stay});
}

void Session::leaveFor(Spot spot) {
    if (plan_.saved.spot.graph == settled_.saved.spot.graph && plan_.reveal.empty()) {
        history_.push_back({{settled_.saved.spot.graph, settled_.saved.spot.openBlocks, camera_},
                            selection_.node ? nameOf(selection_) : ""});
    }
    plan_.saved.spot = std::move(spot);
    plan_.reveal = {};
}

void Session::enter(GraphId graph) {
    if (graph == this->graph()) return;
    const std::string name = graph == Model::kMainGraph ? "" : model().graphs[graph].name;
    const auto visited = std::ranges::find(history_, name, [](const Visit& visit) { return visit.spot.graph; });
    if (visited != history_.end()) {
        history_.erase(visited + 1, history_.end());
        goBack();
        return;
    }
    leaveFor({name});
    run({Arrival::Kind::First});
}

bool Session::goBack() {
    if (history_.empty()) {
        if (graph() == Model::kMainGraph) return false;
        plan_.saved.spot = {};
        plan_.reveal = {model().graphs[graph()].owner};
        run({plan_.reveal.empty() ? Arrival::Kind::First : Arrival::Kind::Reveal});
        return true;
    }
    const Visit visit = std::move(history_.back());
    history_.pop_back();
    plan_.saved.spot = visit.spot;
    plan_.reveal = {};
    nodeToSelect_ = visit.selectedNode;
    run(visit.spot.camera ? Arrival{Arrival::Kind::Restore, *visit.spot.camera} : Arrival{Arrival::Kind::First});
    return true;
}

void Session::bind() {
    appearance_.binding = Binding(inference(), chosenSizes());
    findings_ = document().findingsAt(binding(), chosenSizes());
    appearance_.badges = badgesFor(findings_);
    appearance_.blockCosts = blockCostsFor(*scene().source, appearance_);
}

void Session::rebind() {
    bind();
    Q_EMIT bindingChanged();
}

void Session::setValue(SymbolId symbol, MaybeInt value) {
    const std::string& name = inference().names[symbol];
    Sizing& sizing = plan_.saved.sizing;
    sizing.values.erase(name);
    if (value) sizing.values[name] = *value;
    settled_.saved.sizing.values = sizing.values;
    rebind();
    // The shapes were simplified on the assumption that it is at least 1.
    const Symbol& details = inference().symbols[symbol];
    if (value == 0 && details.kind == Symbol::Kind::Free && details.declaredRange.min == 1) {
        sizing.assumptions.mayBeZero.insert(name);
        plan_.reinfer = true;
        run();
    }
}

void Session::rename(SymbolId symbol, const std::string& name) {
    if (!name.empty() && !isSymbolName(name))
        throw Error(fmt::format("\"{}\" is no name for a symbol: use letters, digits and _", name));
    const std::string& wanted = name.empty() ? inference().names[symbol] : name;
    for (const SymbolId other : names().ids()) {
        if (other != symbol && inference().symbols[other].used && names()[other] == wanted)
            throw Error(fmt::format("another symbol is already called {}", wanted));
    }
    plan_.saved.renames.erase(inference().names[symbol]);
    if (!name.empty()) plan_.saved.renames[inference().names[symbol]] = name;
    run();
}

void Session::whatIf(const std::vector<std::string>& inputs) {
    plan_.saved.sizing.assumptions.inputs.clear();
    plan_.request.sizes = {.sets = {}, .inputs = inputs, .fixes = true};
    plan_.reinfer = true;
    run();
}

void Session::applyOptions() {
    const ViewOptions& options = preferences_.options();
    const bool needsLayout = options.folding != plan_.options.folding || options.display != plan_.options.display;
    if (options.folding.blocks != plan_.options.folding.blocks) plan_.saved.spot.openBlocks.reset();
    plan_.options = options;
    appearance_.theme = &preferences_.theme();
    appearance_.colorMode = options.colorMode;
    if (isLoaded()) {
        appearance_.blockCosts = blockCostsFor(*scene().source, appearance_);
        Q_EMIT appearanceChanged();
    }
    if (needsLayout) run();
}

void Session::reload() {
    plan_.read = true;
    run();
}

void Session::reset() {
    plan_.reinfer = plan_.saved.sizing.assumptions != Assumptions();
    plan_.saved = {};
    plan_.reveal = {};
    history_.clear();
    clearMarks();
    rebind();
    run({Arrival::Kind::First});
}

void Session::saveView() const {
    if (!isLoaded() || !preferences_.settings()) return;
    SavedView view = settled_.saved;
    view.spot.camera = camera_;
    storeView(*preferences_.settings(), path_, view);
}

} // namespace shapescope
