#include "ui/window/compare_tab.h"

#include <fmt/format.h>
#include <QBoxLayout>
#include <QCheckBox>
#include <QFileDialog>
#include <QLabel>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QScrollBar>

#include "core/base/text.h"
#include "core/formats/formats.h"
#include "core/layout/navigation.h"
#include "core/layout/opening.h"
#include "ui/panels/comparison_page.h"
#include "ui/panels/inspector.h"
#include "ui/render/picture.h"
#include "ui/state/paths.h"
#include "ui/window/canvas_commands.h"
#include "ui/window/job_progress.h"

namespace shapescope {
namespace {

IdVector<NodeId, Difference> differencesOn(std::size_t side, const Comparison& comparison) {
    IdVector<NodeId, Difference> marks(comparison.matching.partners.at(side).size(), Difference::None);
    for (const ChangeGroup& group : comparison.groups) {
        for (const Change& change : group.changes) {
            for (const NodeId node : change.nodes.at(side))
                marks[node] = change.kind == Change::Kind::Changed ? Difference::Changed
                              : side == 0                          ? Difference::Removed
                                                                   : Difference::Added;
        }
    }
    return marks;
}

/// The nearest node that has a partner, among those that use or make the values of these.
NodeId nearestMatched(const Model& model, const IdVector<NodeId, NodeId>& partners, const std::vector<NodeId>& nodes) {
    NodeId found;
    for (const NodeId id : nodes) {
        model.nodes[id].forEachOperand([&](ValueId operand) {
            const NodeId producer = model.values[operand].producer;
            if (!found && producer && partners[producer]) found = producer;
        });
        for (const ValueId output : model.nodes[id].outputs) {
            for (const NodeId user : output ? model.values[output].consumers : std::vector<NodeId>())
                found = !found && partners[user] ? user : found;
        }
    }
    return found;
}

} // namespace

CompareTab::CompareTab(const Both<QString>& files, const OpenRequest& request, Preferences& preferences) {
    for (const std::size_t side : {0U, 1U})
        sessions_.at(side) = std::make_unique<Session>(files.at(side), request, preferences, nullptr, this);
    addWidget(makeSummary());
    for (const std::size_t side : {0U, 1U}) addWidget(makeSide(side));
    setHandleWidth(1);
    setChildrenCollapsible(false);
    setStretchFactor(1, 1);
    setStretchFactor(2, 1);
    setSizes({380, 450, 450});
    setFocusProxy(canvases_[0]);
    for (Job* job : {&job_, &exportJob_}) {
        new JobProgress(*job, canvases_[0]);
        connect(job, &Job::failed, this, [this](const QString& cause) { Q_EMIT failed(session(0).path(), cause); });
    }
    connect(&preferences, &Preferences::optionsChanged, this, &CompareTab::showComparison);
    for (const std::size_t side : {0U, 1U}) relaySession(side, request);
    offerCommands();
}

CompareTab::~CompareTab() {
    // They refer to the sessions, which would otherwise be gone before them.
    while (count() > 0) delete widget(0);
}

void CompareTab::relaySession(std::size_t side, const OpenRequest& request) {
    connect(&session(side), &Session::failed, this, [this, side, request](const QString& cause) {
        // There is nothing to compare, but the other can still be looked at.
        if (!shown(side).isLoaded()) Q_EMIT modelRequested(session(1 - side).path(), request);
        Q_EMIT failed(session(side).path(), cause);
    });
    connect(&session(side).job(), &Job::ended, this, [this, side] {
        if (!shown(side).isLoaded()) Q_EMIT closeRequested();
    });
}

void CompareTab::offerCommands() {
    const auto onBoth = [this](const std::function<void(Session&)>& action) {
        return [this, action] {
            for (const std::size_t side : {0U, 1U}) {
                if (shown(side).isLoaded()) action(session(side));
            }
        };
    };
    offer(Command::Reload, onBoth(&Session::reload));
    offer(Command::OpenAllBlocks, onBoth([](Session& each) { each.expandTo(kAllLevels); }));
    offer(Command::CloseAllBlocks, onBoth([](Session& each) { each.expandTo(0); }));
    offer(Command::Export, [this] { askToExport(); });
    offer(Command::NextChange, [this] { step(1); });
    offer(Command::PreviousChange, [this] { step(-1); });
    for (const auto& entry : canvasCommands())
        offer(entry.first, [this, action = entry.second] { action(canvas(leader_)); });
}

QString CompareTab::title() const {
    return tabTitle(sessions_[0]->path()) + " ↔ " + tabTitle(sessions_[1]->path());
}

QString CompareTab::status() const {
    return comparison_ ? qt(verdictOf(*comparison_)) : QString();
}

void CompareTab::addCanvasActions(const QList<QAction*>& keys, const QList<QAction*>& /*menu*/) {
    for (Canvas* each : canvases_) each->addActions(keys);
}

QWidget* CompareTab::makeSummary() {
    summary_ = new QTextBrowser;
    summary_->setObjectName("comparison");
    summary_->setAccessibleName("Comparison");
    summary_->setOpenLinks(false);
    summary_->setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    summary_->document()->setDocumentMargin(12);
    byValue_ = new QCheckBox("Compare weights by value");
    position_ = new QLabel;
    position_->setObjectName("muted");
    position_->setTextFormat(Qt::PlainText);
    position_->setWordWrap(true);
    auto* steps = new QHBoxLayout;
    for (const int direction : {-1, 1}) {
        auto* button = new QPushButton(direction < 0 ? "Previous" : "Next change");
        button->setToolTip(direction < 0 ? "Shift+F7" : "F7");
        steps->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, direction] { step(direction); });
        connect(this, &Tab::contextChanged, button, [this, button] { button->setEnabled(!changes_.empty()); });
    }
    auto* controls = new QVBoxLayout;
    controls->setContentsMargins(12, 8, 12, 10);
    controls->setSpacing(6);
    controls->addWidget(position_);
    controls->addLayout(steps);
    controls->addWidget(byValue_);
    auto* holder = new QWidget;
    auto* layout = new QVBoxLayout(holder);
    layout->setContentsMargins({});
    layout->addWidget(summary_, 1);
    layout->addLayout(controls);
    connect(byValue_, &QCheckBox::toggled, this, &CompareTab::startComparing);
    connect(summary_, &QTextBrowser::anchorClicked, this, [this](const QUrl& url) {
        const auto group = static_cast<std::size_t>(url.path().toULongLong());
        if (!comparison_ || group >= comparison_->groups.size()) return;
        // Again on the same group goes to its next change.
        const std::vector<Change>& all = comparison_->groups[group].changes;
        const auto at = std::ranges::find(all, current_ ? changes_[*current_] : nullptr,
                                          [](const Change& change) { return &change; });
        const Change* next = at == all.end() || at + 1 == all.end() ? &all.front() : &at[1];
        goTo(static_cast<std::size_t>(std::ranges::find(changes_, next) - changes_.begin()));
    });
    return holder;
}

QWidget* CompareTab::makeSide(std::size_t side) {
    Session& own = session(side);
    auto* caption =
        new QLabel(qt((side == 0 ? "A  " : "B  ") + printable(shortened(modelTitle(toPath(own.path())), 60))));
    caption->setTextFormat(Qt::PlainText);
    caption->setContentsMargins(12, 7, 12, 7);
    caption->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    canvases_.at(side) = new Canvas(own.shown(), own.selector(), own.look(), own, nullptr);
    auto* inspector =
        new Inspector(own.shown(), own.sizes(), own.findings(), own.selector(), own, own.preferences(), nullptr);
    inspector->hide();
    auto* holder = new QWidget;
    auto* layout = new QVBoxLayout(holder);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(caption);
    layout->addWidget(canvases_.at(side), 7);
    layout->addWidget(inspector, 3);
    new JobProgress(own.job(), canvases_.at(side));

    connect(&own.shown(), &ShownModel::documentChanged, this, &CompareTab::startComparing);
    connect(&own.selector(), &Selector::selectionChanged, this, [this, side] { followSelection(side); });
    connect(&own.shown(), &ShownModel::sceneChanged, this, [this, side] { followBlocks(side); });
    connect(canvases_.at(side), &Canvas::touched, this, [this, side] { leader_ = side; });
    connect(canvases_.at(side), &Canvas::cameraChanged, this, [this] { followCamera(leader_); });
    for (const auto& either : sessions_) {
        connect(&either->selector(), &Selector::selectionChanged, inspector, [this, inspector] {
            inspector->setVisible(
                std::ranges::any_of(sessions_, [](const auto& each) { return !each->selector().selection().empty(); }));
        });
    }
    return holder;
}

void CompareTab::startComparing() {
    comparison_.reset();
    changes_.clear();
    current_.reset();
    if (!shown(0).isLoaded() || !shown(1).isLoaded()) return;
    const Both<Binding> bindings{session(0).sizes().binding(), session(1).sizes().binding()};
    job_.start([this, a = shown(0).sharedDocument(), b = shown(1).sharedDocument(), bindings,
                byValue = byValue_->isChecked()](const Progress& progress) -> std::function<void()> {
        const Both<const Document*> documents{a.get(), b.get()};
        const auto result = std::make_shared<const Comparison>(compare(documents, byValue, progress));
        return [this, result, rows = contrastsOf(documents, bindings)] {
            contrasts_ = rows;
            adopt(result);
        };
    });
}

void CompareTab::adopt(const std::shared_ptr<const Comparison>& comparison) {
    comparison_ = comparison;
    for (const ChangeGroup& group : comparison->groups) {
        for (const Change& change : group.changes) changes_.push_back(&change);
    }
    std::ranges::stable_sort(changes_, {}, &Change::depth);
    for (const std::size_t side : {0U, 1U}) session(side).look().markDifferences(differencesOn(side, *comparison));
    position_->setText(changes_.empty() ? "" : qt(counted(std::ssize(changes_), "change")));
    showComparison();
    followCamera(leader_);
    Q_EMIT contextChanged();
}

void CompareTab::showComparison() {
    if (!comparison_) return;
    const int position = summary_->verticalScrollBar()->value();
    Page page(shown(0), session(0).preferences().theme());
    addComparison(page, *comparison_, contrasts_);
    summary_->setHtml(page.finish());
    summary_->verticalScrollBar()->setValue(position);
}

void CompareTab::step(int direction) {
    if (changes_.empty()) return;
    const std::size_t last = changes_.size() - 1;
    const std::size_t from = current_.value_or(direction > 0 ? last : 0);
    goTo(direction > 0 ? (from == last ? 0 : from + 1) : (from == 0 ? last : from - 1));
}

void CompareTab::goTo(std::size_t change) {
    const QScopedValueRollback following(isFollowing_, true);
    const Change& target = *changes_[change];
    current_ = change;
    leader_ = target.nodes[1].empty() ? 0 : 1;
    for (const std::size_t side : {1 - leader_, leader_}) {
        // Where one model has nothing, it shows the place at which the other has something.
        const std::size_t other = 1 - side;
        const auto& partners = comparison_->matching.partners.at(other);
        const NodeId beside = target.nodes.at(side).empty()
                                  ? nearestMatched(shown(other).model(), partners, target.nodes.at(other))
                                  : NodeId();
        const auto hasBox = [&](NodeId id) {
            const FoldedGraph& folded = shown(side).outline().folded;
            return folded.unitOf[id] && folded.units[folded.unitOf[id]].node == id;
        };
        const auto drawn = std::ranges::find_if(target.nodes.at(side), hasBox);
        const NodeId node = drawn != target.nodes.at(side).end() ? *drawn
                            : !target.nodes.at(side).empty()     ? target.nodes.at(side).front()
                            : beside                             ? partners[beside]
                                                                 : NodeId();
        if (node) {
            session(side).reveal({node});
        } else {
            selector(side).select({});
        }
    }
    const auto group = std::ranges::find_if(comparison_->groups, [&](const ChangeGroup& each) {
        return &target >= each.changes.data() && &target <= &each.changes.back();
    });
    position_->setText(
        qt(fmt::format("{} of {}: {}", change + 1, changes_.size(),
                       printable(shortened(target.what.empty() ? group->text : joined(target.what, "; "), 200)))));
}

Member CompareTab::partnerOf(std::size_t side, Member member) const {
    const Outline& ours = shown(side).outline();
    const Outline& theirs = shown(1 - side).outline();
    if (member.unit) {
        const NodeId node = ours.folded.units[member.unit].node;
        const NodeId partner = node ? comparison_->matching.partners.at(side)[node] : NodeId();
        return {partner ? theirs.folded.unitOf[partner] : UnitId()};
    }
    if (!member.block) return {};
    for (const Member inner : ours.blocks[member.block].members) {
        const Member found = partnerOf(side, inner);
        const BlockId around = found == Member() ? BlockId() : theirs.placeOf(found).block;
        if (found != Member()) return around && around != Outline::kRoot ? Member{.block = around} : found;
    }
    return {};
}

void CompareTab::followSelection(std::size_t from) {
    if (!comparison_ || isFollowing_ || from != leader_) return;
    const QScopedValueRollback following(isFollowing_, true);
    const auto [node, value, block] = selector(from).selection();
    Session& other = session(1 - from);
    const Model& model = shown(from).model();
    const NodeId maker = value ? model.values[value].producer : node;
    const NodeId partner = maker ? comparison_->matching.partners.at(from)[maker] : NodeId();
    if (current_ && std::ranges::count(changes_[*current_]->nodes.at(from), node) > 0 && !partner) return;
    if (!partner) return other.selector().select({.block = partnerOf(from, {.block = block}).block});
    const std::vector<ValueId>& ours = model.nodes[maker].outputs;
    const std::vector<ValueId>& theirs = other.shown().model().nodes[partner].outputs;
    const auto position = static_cast<std::size_t>(std::ranges::find(ours, value) - ours.begin());
    other.reveal(value && position < theirs.size() ? Selection{.value = theirs[position]} : Selection{partner});
}

void CompareTab::followBlocks(std::size_t from) {
    if (!comparison_ || from != leader_) return;
    Session& other = session(1 - from);
    const BlockId block = selector(from).selection().block;
    const BlockId partner = block ? partnerOf(from, {.block = block}).block : BlockId();
    if (partner && other.shown().isOpen(partner) != shown(from).isOpen(block))
        other.setOpen(partner, shown(from).isOpen(block), false);
    const NodeId owner = shown(from).model().graphs[shown(from).graph()].owner;
    const NodeId theirs = owner ? comparison_->matching.partners.at(from)[owner] : NodeId();
    if (shown(from).graph() == Model::kMainGraph && !selector(from).selection().node) other.enter(Model::kMainGraph);
    if (!theirs) return;
    const auto ours = shown(from).model().nodes[owner].bodies();
    const auto bodies = other.shown().model().nodes[theirs].bodies();
    const auto position = static_cast<std::size_t>(
        std::ranges::find(ours, shown(from).graph(), &std::pair<std::string, GraphId>::second) - ours.begin());
    if (position < bodies.size()) other.enter(bodies[position].second);
}

void CompareTab::followCamera(std::size_t from) {
    if (!comparison_ || isFollowing_) return;
    const QScopedValueRollback following(isFollowing_, true);
    const Scene& ours = shown(from).scene();
    const Scene& theirs = shown(1 - from).scene();
    const Camera camera = canvas(from).camera();
    // What is selected on both sides stays level while it is in view; else the matched box nearest to the middle does.
    Both<Member> anchors{selector(from).marked().member, selector(1 - from).marked().member};
    const auto selected = ours.rectOf(anchors[0]);
    if (!selected || !canvas(from).visibleArea().intersects(qt(*selected)) || !theirs.rectOf(anchors[1])) {
        anchors[0] = nearestBox(ours, toPoint(camera.centre));
        anchors[1] = partnerOf(from, anchors[0]);
        if (anchors[1] == Member() && anchors[0] != Member())
            anchors[0] = {.block = ours.outline().placeOf(anchors[0]).block};
        if (anchors[1] == Member()) anchors[1] = partnerOf(from, anchors[0]);
    }
    const auto here = ours.rectOf(anchors[0]);
    const auto there = theirs.rectOf(anchors[1]);
    const auto topOf = [](const Rect& rect) { return QPointF(rect.x + rect.width / 2, rect.y); };
    const QPointF share(camera.centre.x() / ours.bounds().width, camera.centre.y() / ours.bounds().height);
    const QPointF proportional(share.x() * theirs.bounds().width, share.y() * theirs.bounds().height);
    canvas(1 - from).setCamera(
        {here && there ? camera.centre - topOf(*here) + topOf(*there) : proportional, camera.zoom});
}

void CompareTab::askToExport() {
    const QString path = QFileDialog::getSaveFileName(this, "Export the comparison", "comparison.png",
                                                      "Pictures and JSON (*.png *.svg *.pdf *.json)");
    if (!path.isEmpty()) exportTo(path);
}

void CompareTab::exportTo(const QString& path) {
    if (!comparison_) return;
    std::vector<Picture> pictures;
    for (const auto& each : sessions_) {
        pictures.push_back(wholePicture(each->shown().scene(), each->look().appearance()));
        pictures.back().appearance.selected = {};
    }
    pictures[0].beside = std::make_shared<const Picture>(pictures[1]);
    exportJob_.start(
        [this, path, both = pictures[0], comparison = comparison_](const Progress& progress) -> std::function<void()> {
            const Both<const Document*> documents{both.scene.source->document.get(),
                                                  both.beside->scene.source->document.get()};
            const std::filesystem::path file = toPath(path);
            for (const Document* document : documents) document->refuseToOverwrite(file);
            std::string note;
            if (formatOf(file) == ExportFormat::Json) {
                writeAtomically(file, [&](const ByteSink& sink) {
                    sink(comparisonJson(documents, {both.appearance.binding, both.beside->appearance.binding},
                                        *comparison));
                });
            } else {
                note = exportPicture(both, file, progress);
            }
            return [this, path, note] { Q_EMIT announced("Exported " + path, qt(note)); };
        });
}

} // namespace shapescope
