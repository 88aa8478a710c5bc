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
#include "ui/panels/comparison_page.h"
#include "ui/panels/inspector.h"
#include "ui/render/picture.h"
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

CompareTab::CompareTab(const Both<QString>& paths, const OpenRequest& request, Preferences& preferences) {
    for (const std::size_t side : {0U, 1U})
        sessions_.at(side) = std::make_unique<Session>(paths.at(side), request, preferences);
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
        connect(job, &Job::failed, this, &CompareTab::failed);
    }
    connect(&preferences, &Preferences::optionsChanged, this, &CompareTab::showComparison);
}

CompareTab::~CompareTab() {
    // They refer to the sessions, which would otherwise be gone before them.
    while (count() > 0) delete widget(0);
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
        connect(this, &CompareTab::compared, button, [this, button] { button->setEnabled(!changes_.empty()); });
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
    auto* title =
        new QLabel(qt((side == 0 ? "A  " : "B  ") + printable(shortened(modelTitle(own.path().toStdString()), 60))));
    title->setTextFormat(Qt::PlainText);
    title->setContentsMargins(12, 7, 12, 7);
    title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    canvases_.at(side) = new Canvas(own, nullptr);
    auto* inspector = new Inspector(own, nullptr);
    inspector->hide();
    auto* holder = new QWidget;
    auto* layout = new QVBoxLayout(holder);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(title);
    layout->addWidget(canvases_.at(side), 7);
    layout->addWidget(inspector, 3);
    new JobProgress(own.job(), canvases_.at(side));

    connect(&own, &Session::documentChanged, this, &CompareTab::startComparing);
    connect(&own, &Session::selectionChanged, this, [this, side] { followSelection(side); });
    connect(&own, &Session::sceneChanged, this, [this, side] { followBlocks(side); });
    connect(canvases_.at(side), &Canvas::touched, this, [this, side] { leader_ = side; });
    connect(canvases_.at(side), &Canvas::cameraChanged, this, [this] { followCamera(leader_); });
    for (const auto& either : sessions_) {
        connect(either.get(), &Session::selectionChanged, inspector, [this, inspector] {
            inspector->setVisible(
                std::ranges::any_of(sessions_, [](const auto& each) { return !each->selection().empty(); }));
        });
    }
    return holder;
}

bool CompareTab::isBusy() const {
    return job_.isRunning() || exportJob_.isRunning() || sessions_[0]->job().isRunning() ||
           sessions_[1]->job().isRunning();
}

void CompareTab::startComparing() {
    comparison_.reset();
    changes_.clear();
    current_.reset();
    if (!session(0).isLoaded() || !session(1).isLoaded()) return;
    job_.start([this, a = session(0).sharedDocument(), b = session(1).sharedDocument(),
                byValue = byValue_->isChecked()](const Progress& progress) -> std::function<void()> {
        return [this, result = std::make_shared<const Comparison>(compare({a.get(), b.get()}, byValue, progress))] {
            comparison_ = result;
            for (const ChangeGroup& group : result->groups) {
                for (const Change& change : group.changes) changes_.push_back(&change);
            }
            std::ranges::stable_sort(changes_, {}, &Change::depth);
            for (const std::size_t side : {0U, 1U}) session(side).markDifferences(differencesOn(side, *result));
            position_->setText(changes_.empty() ? "" : qt(counted(std::ssize(changes_), "change")));
            showComparison();
            followCamera(leader_);
            Q_EMIT compared();
        };
    });
}

void CompareTab::showComparison() {
    if (!comparison_) return;
    const int position = summary_->verticalScrollBar()->value();
    summary_->setHtml(comparisonPage({sessions_[0].get(), sessions_[1].get()}, *comparison_));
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
    const Change& shown = *changes_[change];
    current_ = change;
    leader_ = shown.nodes[1].empty() ? 0 : 1;
    for (const std::size_t side : {1 - leader_, leader_}) {
        // Where one model has nothing, it shows the place at which the other has something.
        const std::size_t other = 1 - side;
        const auto& partners = comparison_->matching.partners.at(other);
        const NodeId beside = shown.nodes.at(side).empty()
                                  ? nearestMatched(session(other).model(), partners, shown.nodes.at(other))
                                  : NodeId();
        const auto hasBox = [&](NodeId id) {
            const FoldedGraph& folded = session(side).outline().folded;
            return folded.unitOf[id] && folded.units[folded.unitOf[id]].node == id;
        };
        const auto drawn = std::ranges::find_if(shown.nodes.at(side), hasBox);
        const NodeId node = drawn != shown.nodes.at(side).end() ? *drawn
                            : !shown.nodes.at(side).empty()     ? shown.nodes.at(side).front()
                            : beside                            ? partners[beside]
                                                                : NodeId();
        node ? session(side).reveal({node}) : session(side).select({});
    }
    const auto group = std::ranges::find_if(comparison_->groups, [&](const ChangeGroup& each) {
        return &shown >= each.changes.data() && &shown <= &each.changes.back();
    });
    position_->setText(
        qt(fmt::format("{} of {}: {}", change + 1, changes_.size(),
                       printable(shortened(shown.what.empty() ? group->text : joined(shown.what, "; "), 200)))));
}

Member CompareTab::partnerOf(std::size_t side, Member member) const {
    const Outline& ours = sessions_.at(side)->outline();
    const Outline& theirs = sessions_.at(1 - side)->outline();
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
    const auto [node, value, block] = session(from).selection();
    Session& other = session(1 - from);
    const Model& model = session(from).model();
    const NodeId maker = value ? model.values[value].producer : node;
    const NodeId partner = maker ? comparison_->matching.partners.at(from)[maker] : NodeId();
    if (current_ && std::ranges::count(changes_[*current_]->nodes.at(from), node) > 0 && !partner) return;
    if (!partner) return other.select({.block = partnerOf(from, {.block = block}).block});
    const std::vector<ValueId>& ours = model.nodes[maker].outputs;
    const std::vector<ValueId>& theirs = other.model().nodes[partner].outputs;
    const auto position = static_cast<std::size_t>(std::ranges::find(ours, value) - ours.begin());
    other.reveal(value && position < theirs.size() ? Selection{.value = theirs[position]} : Selection{partner});
}

void CompareTab::followBlocks(std::size_t from) {
    if (!comparison_ || from != leader_) return;
    Session& other = session(1 - from);
    const BlockId block = session(from).selection().block;
    const BlockId partner = block ? partnerOf(from, {.block = block}).block : BlockId();
    if (partner && other.isOpen(partner) != session(from).isOpen(block))
        other.setOpen(partner, session(from).isOpen(block));
    const NodeId owner = session(from).model().graphs[session(from).graph()].owner;
    const NodeId theirs = owner ? comparison_->matching.partners.at(from)[owner] : NodeId();
    if (session(from).graph() == Model::kMainGraph && !session(from).selection().node) other.enter(Model::kMainGraph);
    if (!theirs) return;
    const auto ours = session(from).model().nodes[owner].bodies();
    const auto bodies = other.model().nodes[theirs].bodies();
    const auto position = static_cast<std::size_t>(
        std::ranges::find(ours, session(from).graph(), &std::pair<std::string, GraphId>::second) - ours.begin());
    if (position < bodies.size()) other.enter(bodies[position].second);
}

void CompareTab::followCamera(std::size_t from) {
    if (!comparison_ || isFollowing_) return;
    const QScopedValueRollback following(isFollowing_, true);
    const Scene& ours = session(from).scene();
    const Scene& theirs = session(1 - from).scene();
    const Camera camera = canvas(from).camera();
    // What is selected on both sides stays level while it is in view; else the matched box nearest to the middle does.
    Both<Member> anchors{session(from).appearance().selected.member, session(1 - from).appearance().selected.member};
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
        pictures.push_back(wholePicture(each->scene(), each->appearance()));
        pictures.back().appearance.selected = {};
    }
    pictures[0].beside = std::make_shared<const Picture>(pictures[1]);
    exportJob_.start(
        [this, path, both = pictures[0], comparison = comparison_](const Progress& progress) -> std::function<void()> {
            const Both<const Document*> documents{both.scene.source->document.get(),
                                                  both.beside->scene.source->document.get()};
            const std::filesystem::path file = path.toStdString();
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
            return [this, path, note] { Q_EMIT exported("Exported " + path, qt(note)); };
        });
}

} // namespace shapescope
