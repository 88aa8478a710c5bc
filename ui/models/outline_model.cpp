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
    source_ = std::move(source);
    endResetModel();
    return true;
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

QVariant OutlineModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const Outline& outline = *source_->outline;
    const Model& model = source_->document->model();
    const Member member = memberAt(index);
    const bool isCount = index.column() == 1;
    if (role == Qt::TextAlignmentRole && isCount) return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    if (role == Qt::ForegroundRole && (isCount || member.unit)) return QGuiApplication::palette().placeholderText();
    if (role != Qt::DisplayRole) return {};
    if (member.block) {
        const Block& block = outline.blocks[member.block];
        return qt(isCount ? withThousands(block.nodeCount) : CardWriter::blockTitle(block));
    }
    const Unit& unit = outline.folded.units[member.unit];
    if (isCount) return unit.node ? "" : unit.kind == Unit::Kind::Input ? "in" : "out";
    const std::string& caption = outline.captions[member.unit];
    if (!unit.node) return qt(printable(model.values[unit.value].label()));
    const std::string op(shortName(model.format, model.nodes[unit.node]));
    return qt(printable(caption.empty() ? op : caption + " · " + op));
}

} // namespace shapescope
