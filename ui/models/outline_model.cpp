#include "ui/models/outline_model.h"

#include <QGuiApplication>
#include <QPalette>

#include "core/base/text.h"
#include "core/infer/dialect.h"
#include "ui/render/text.h"

// An index holds the block that its row belongs to.

namespace shapescope {

bool OutlineModel::setSource(std::shared_ptr<const SceneSource> source) {
    if (source_ && source_->outline == source->outline) return false;
    beginResetModel();
    shares_.reset();
    source_ = std::move(source);
    endResetModel();
    return true;
}

void OutlineModel::setBinding(const Binding& binding) {
    binding_ = binding;
    if (source_)
        shares_.emplace(source_->document->model(), source_->document->inference(), *source_->outline, binding_);
}

Member OutlineModel::memberAt(const QModelIndex& index) const {
    if (!index.isValid()) return {.block = Outline::kRoot};
    return source_->outline->blocks[BlockId(index.internalId())].members[static_cast<std::size_t>(index.row())];
}

QModelIndex OutlineModel::indexOf(Member member) const {
    const Place place = member == Member() ? Place() : source_->outline->placeOf(member);
    return place.block ? createIndex(place.index, 0, place.block.index()) : QModelIndex();
}

QModelIndex OutlineModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent) ? createIndex(row, column, memberAt(parent).block.index()) : QModelIndex();
}

QModelIndex OutlineModel::parent(const QModelIndex& child) const {
    return child.isValid() ? indexOf({.block = BlockId(child.internalId())}) : QModelIndex();
}

int OutlineModel::rowCount(const QModelIndex& parent) const {
    const BlockId block = source_ && parent.column() <= 0 ? memberAt(parent).block : BlockId();
    return block ? static_cast<int>(source_->outline->blocks[block].members.size()) : 0;
}

int OutlineModel::columnCount(const QModelIndex& /*parent*/) const {
    return 2;
}

QString OutlineModel::nameOf(Member member) const {
    const Outline& outline = *source_->outline;
    const Model& model = source_->document->model();
    if (member.block) return plainLine(outline.blocks[member.block].name);
    const Unit& unit = outline.folded.units[member.unit];
    if (!unit.node) return plainLine(model.values[unit.value].label());
    const std::string& caption = outline.captions[member.unit];
    return plainLine(caption.empty() ? shortName(model.format, model.nodes[unit.node]) : caption);
}

QString OutlineModel::contentOf(Member member) const {
    const Outline& outline = *source_->outline;
    const Model& model = source_->document->model();
    const Inference& inference = source_->document->inference();
    if (member.block && outline.blocks[member.block].isFound) return {};
    if (member.block) return plainLine(summaryOf(model, inference, outline, member.block).title);
    const NodeId node = outline.folded.units[member.unit].node;
    if (!node) return {};
    const auto bodies = model.nodes[node].bodies();
    if (bodies.size() == 1) return plainLine(summaryOf(model, inference, outline, bodies.front().second).title);
    return outline.captions[member.unit]->empty() ? QString() : plainLine(shortName(model.format, model.nodes[node]));
}

bool OutlineModel::isQuiet(Member member) const {
    return source_->cardWriter().card(member, nullptr).isQuiet;
}

QVariant OutlineModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const Outline& outline = *source_->outline;
    const Member member = memberAt(index);
    const bool isShare = index.column() == 1;
    if (role == Qt::TextAlignmentRole && isShare) return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    if (role == Qt::ForegroundRole && (isShare || isQuiet(member))) return QGuiApplication::palette().placeholderText();
    if (role == kContentRole && !isShare) return contentOf(member);
    if (role != Qt::DisplayRole) return {};
    if (!isShare) return nameOf(member);
    if (outline.isEnd(member)) return outline.folded.units[member.unit].kind == Unit::Kind::Input ? "in" : "out";
    return shares_ ? qt(shares_->text(member)) : QString();
}

} // namespace shapescope
