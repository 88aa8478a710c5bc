#include "ui/state/edit_list.h"

#include <algorithm>

namespace shapescope {
namespace {

bool givesWayTo(const EditStep& earlier, const EditStep& later) {
    using enum EditStep::Kind;
    if (earlier.title == later.title) return true;
    if (earlier.kind == Fix) return later.kind == Fix || later.kind == Free;
    return earlier.kind == Block && later.kind == Block;
}

template <typename Item>
void appendNew(std::vector<Item>& all, const std::vector<Item>& more) {
    for (const Item& item : more) {
        if (std::ranges::count(all, item) == 0) all.push_back(item);
    }
}

} // namespace

Edits EditList::combined() const {
    Edits all;
    for (const EditStep& step : steps()) {
        if (step.kind == EditStep::Kind::Fix || step.kind == EditStep::Kind::Free) all.sizes = step.edits.sizes;
        if (step.kind == EditStep::Kind::Block) all.scope = step.edits.scope;
        all.declaresShapes = all.declaresShapes || step.edits.declaresShapes;
        appendNew(all.freed, step.edits.freed);
        appendNew(all.from, step.edits.from);
        appendNew(all.to, step.edits.to);
        appendNew(all.exposed, step.edits.exposed);
        appendNew(all.renamed, step.edits.renamed);
    }
    return all;
}

bool EditList::isUnsaved() const {
    return !steps().empty() && !std::ranges::equal(steps(), saved_, {}, &EditStep::title, &EditStep::title);
}

void EditList::add(EditStep step) {
    Steps next = steps();
    std::erase_if(next, [&](const EditStep& earlier) { return givesWayTo(earlier, step); });
    next.push_back(std::move(step));
    push(std::move(next));
}

void EditList::remove(std::size_t index) {
    Steps next = steps();
    next.erase(next.begin() + static_cast<std::ptrdiff_t>(index));
    push(std::move(next));
}

void EditList::step(int direction) {
    if (direction < 0 ? !canUndo() : !canRedo()) return;
    present_ = direction < 0 ? present_ - 1 : present_ + 1;
    Q_EMIT changed();
}

void EditList::push(Steps steps) {
    versions_.resize(++present_);
    versions_.push_back(std::move(steps));
    Q_EMIT changed();
}

} // namespace shapescope
