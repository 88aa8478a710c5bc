#include "ui/window/selection_menu.h"

#include <fmt/format.h>
#include <QClipboard>
#include <QGuiApplication>

#include "core/base/error.h"
#include "core/base/text.h"
#include "ui/canvas/context_menu.h"
#include "ui/render/input_text.h"
#include "ui/render/text.h"
#include "ui/state/source_link.h"
#include "ui/window/edit_desk.h"
#include "ui/window/note_desk.h"

namespace shapescope {
namespace {

/// What a menu is about, and what its entries act on. They keep a copy.
struct MenuSubject {
    Session& session;
    Tab& tab;
    Selection selection;
    MaybeInt axis;

    const ShownModel& shown() const { return session.shown(); }
    const Model& model() const { return session.shown().model(); }

    /// The value, or the node's first result.
    ValueId tensor() const {
        if (selection.value || !selection.node) return selection.value;
        const std::vector<ValueId>& outputs = model().nodes[selection.node].outputs;
        return outputs.empty() ? ValueId() : outputs.front();
    }
    /// The node, or the one that makes the value.
    NodeId maker() const { return selection.value ? model().values[selection.value].producer : selection.node; }
};

QString menuText(std::string_view text) {
    return qt(printable(shortened(text, 48))).replace("&", "&&");
}

/// In a body, the model's inputs are still those of the main graph.
GraphId entryGraphOf(const ShownModel& shown) {
    return shown.model().graphs[shown.graph()].isEntry() ? shown.graph() : Model::kMainGraph;
}

void addWaysIn(QMenu& menu, const MenuSubject& subject) {
    constexpr int kMostBodies = 8;
    if (const BlockId block = subject.selection.block; block && block != Outline::kRoot) {
        const bool isOpen = subject.shown().isOpen(block);
        menu.addAction(isOpen ? "Close" : "Open", &menu, [=] { subject.session.setOpen(block, !isOpen, false); });
        menu.addAction("Open all that is in it", &menu, [=] { subject.session.setOpen(block, true, true); });
    }
    if (!subject.selection.node) return;
    const auto bodies = subject.model().nodes[subject.selection.node].bodies();
    for (const auto& body : bodies | std::views::take(kMostBodies))
        menu.addAction("Enter " + menuText(body.first), &menu, [=] { subject.session.enter(body.second); });
}

void addWhyEntries(QMenu& menu, const MenuSubject& subject) {
    const ValueId value = subject.tensor();
    const TensorType* type = value ? &subject.shown().inference().types[value] : nullptr;
    if (!type || !type->isTensor() || !type->shape || type->shape->empty()) return;
    if (subject.model().holdsOnlyWeights()) return;
    const TypeWriter writer(subject.shown().names());
    const auto addAxis = [&](QMenu& into, Int axis, const char* opening, const char* closing) {
        const std::string size = plainText(writer.size((*type->shape)[static_cast<std::size_t>(axis)].size));
        const QString title = qt(fmt::format("{} {}{}", opening, axis, closing)) + menuText(size);
        into.addAction(title, &into, [=] { subject.session.selector().explain(value, axis); });
    };
    if (subject.axis && *subject.axis < std::ssize(*type->shape))
        return addAxis(menu, *subject.axis, "Why axis", " is ");
    QMenu* axes = menu.addMenu("Why this size");
    for (Int axis = 0; axis < std::ssize(*type->shape); ++axis) addAxis(*axes, axis, "Axis", ": ");
}

void addFlows(QMenu& menu, const MenuSubject& subject) {
    if ((!subject.selection.node && !subject.selection.value) || subject.model().holdsOnlyWeights()) return;
    for (const Flow flow : {Flow::Upstream, Flow::Downstream}) {
        menu.addAction(flow == Flow::Upstream ? "Highlight upstream" : "Highlight downstream", &menu, [=] {
            subject.session.selector().select(subject.selection);
            subject.session.selector().highlightFlow(flow);
        });
    }
}

void addGoToSource(QMenu& menu, const MenuSubject& subject) {
    const NodeId node = subject.maker();
    if (!node || !canOpenSource(subject.shown().document(), node)) return;
    menu.addAction("Go to source", &menu, [=] { openSource(subject.shown().document(), node); });
}

void addCopies(QMenu& menu, const MenuSubject& subject) {
    menu.addSeparator();
    if (!subject.selection.empty()) addCopying(menu, "Copy name", qt(subject.shown().nameOf(subject.selection)));
    const ValueId value = subject.tensor();
    const TensorType* type = value ? &subject.shown().inference().types[value] : nullptr;
    if (!type || !type->shape) return;
    const TypeWriter writer(subject.shown().names());
    const std::string sizes = plainText(writer.shape(*type, &subject.session.sizes().binding()));
    const std::string symbolic = plainText(writer.shape(*type));
    addCopying(menu, "Copy shape\t" + menuText(sizes), qt(sizes));
    if (symbolic != sizes) addCopying(menu, "Copy symbolic shape\t" + menuText(symbolic), qt(symbolic));
}

void addInputCopies(QMenu& menu, const MenuSubject& subject) {
    const std::vector<ValueId>& inputs = subject.model().graphs[entryGraphOf(subject.shown())].inputs;
    const bool isAboutInputs = subject.selection.empty() || std::ranges::count(inputs, subject.tensor()) > 0;
    if (inputs.empty() || !isAboutInputs) return;
    menu.addAction("Copy the inputs as Python", &menu, [=] { copyInputsAsPython(subject.session, subject.tab); });
    if (!hasDynamicInputs(subject.shown())) return;
    menu.addAction("Copy the inputs as trtexec shapes", &menu,
                   [=] { copyInputsAsTrtexec(subject.session, subject.tab); });
}

/// Its entries hold ids, which mean nothing in another document or among other blocks.
void closeWhenOutdated(QMenu& menu, const MenuSubject& subject) {
    const ShownModel& shown = subject.shown();
    QObject::connect(&shown, &ShownModel::documentChanged, &menu, &QMenu::close);
    if (!subject.selection.block) return;
    QObject::connect(&shown, &ShownModel::sceneChanged, &menu,
                     [&menu, &shown, outline = shown.scene().source->outline] {
                         if (outline != shown.scene().source->outline) menu.close();
                     });
}

void copyInputsWith(QString (*write)(const Model&, GraphId, const Binding&), Session& session, Tab& tab) {
    try {
        const ShownModel& shown = session.shown();
        QGuiApplication::clipboard()->setText(write(shown.model(), entryGraphOf(shown), session.sizes().binding()));
        Q_EMIT tab.announced("Copied the inputs, at the present sizes", {});
    } catch (const Error& error) {
        Q_EMIT tab.announced({}, "The inputs were not copied: " + qt(printable(error.what())) + ".");
    }
}

} // namespace

bool hasInputs(const ShownModel& shown) {
    return !shown.model().graphs[entryGraphOf(shown)].inputs.empty();
}

bool hasDynamicInputs(const ShownModel& shown) {
    return std::ranges::any_of(shown.model().graphs[entryGraphOf(shown)].inputs,
                               [&](ValueId input) { return hasSymbolicSize(shown.inference().types[input]); });
}

void copyInputsAsPython(Session& session, Tab& tab) {
    copyInputsWith(inputsAsPython, session, tab);
}

void copyInputsAsTrtexec(Session& session, Tab& tab) {
    copyInputsWith(inputsAsTrtexec, session, tab);
}

void offerSelectionMenus(Session& session, Tab& tab, EditDesk* desk, NoteDesk* notes) {
    session.setMenuMaker([&session, &tab, desk, notes](QMenu& menu, const Pointed& pointed) {
        const MenuSubject subject{session, tab, pointed.selection, pointed.axis};
        for (const auto add : {addWaysIn, addWhyEntries, addGoToSource, addFlows, addCopies, addInputCopies})
            add(menu, subject);
        if (notes) notes->addMenuEntries(menu, subject.selection);
        if (desk) desk->addMenuEntries(menu, subject.selection);
        closeWhenOutdated(menu, subject);
    });
}

} // namespace shapescope
