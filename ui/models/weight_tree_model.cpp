#include "ui/models/weight_tree_model.h"

#include <fmt/format.h>
#include <QGuiApplication>
#include <QPalette>

#include "core/analysis/type_text.h"
#include "core/base/text.h"
#include "ui/render/text.h"

namespace shapescope {

void WeightTreeModel::setDocument(std::shared_ptr<const Document> document) {
    beginResetModel();
    document_ = std::move(document);
    tree_ = std::make_unique<WeightTree>(document_->model(), document_->inference());
    tree_->foldRepeats(document_->model());
    endResetModel();
}

const WeightTree::Entry& WeightTreeModel::entryAt(const QModelIndex& index) const {
    return tree_->entries[index.isValid() ? WeightTree::EntryId(index.internalId()) : WeightTree::kRoot];
}

QModelIndex WeightTreeModel::indexOf(WeightTree::EntryId id) const {
    return id == WeightTree::kRoot ? QModelIndex() : createIndex(tree_->entries[id].row, 0, id.index());
}

QModelIndex WeightTreeModel::indexOf(ValueId value) const {
    return tree_ && tree_->byValue.contains(value) ? indexOf(tree_->byValue.at(value)) : QModelIndex();
}

QModelIndex WeightTreeModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent)
               ? createIndex(row, column, entryAt(parent).children[static_cast<std::size_t>(row)].index())
               : QModelIndex();
}

QModelIndex WeightTreeModel::parent(const QModelIndex& child) const {
    return child.isValid() ? indexOf(entryAt(child).parent) : QModelIndex();
}

int WeightTreeModel::rowCount(const QModelIndex& parent) const {
    return tree_ && parent.column() <= 0 ? static_cast<int>(entryAt(parent).children.size()) : 0;
}

int WeightTreeModel::columnCount(const QModelIndex& /*parent*/) const {
    return ColumnCount;
}

std::string WeightTreeModel::text(const WeightTree::Entry& entry, int column) const {
    const auto ratio = [](Int a, Int b) { return static_cast<double>(a) / static_cast<double>(std::max<Int>(b, 1)); };
    if (column == Name) return printable(entry.name);
    if (column == Type)
        return entry.dtype == DType::Unknown ? (entry.value ? "?" : "mixed") : printable(infoOf(entry.dtype).name);
    if (column == Dimensions)
        return entry.value ? plainText(TypeWriter({}).shape(document_->inference().types[entry.value]))
                           : counted(entry.tensors, "tensor");
    if (entry.value && !document_->model().values[entry.value].tiedTo().empty())
        return column == Parameters ? "tied" : "";
    if (column == Parameters) return withThousands(entry.parameters);
    if (column == Bytes) return humanBytes(entry.bytes);
    if (column == Bits)
        return entry.parameters == 0 ? "" : fmt::format("{:.3g}", 8 * ratio(entry.bytes, entry.parameters));
    return fmt::format("{:.1f}%", 100 * ratio(entry.bytes, tree_->entries[WeightTree::kRoot].bytes));
}

QVariant WeightTreeModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const WeightTree::Entry& entry = entryAt(index);
    const bool isSummary = !entry.value && (index.column() == Type || index.column() == Dimensions);
    if (role == Qt::TextAlignmentRole) return headerData(index.column(), Qt::Horizontal, role);
    if (role == Qt::FontRole && index.column() != Name && !isSummary) return fontFor(Font::Mono);
    if (role == Qt::ForegroundRole && isSummary) return QGuiApplication::palette().placeholderText();
    return role == Qt::DisplayRole ? plainLine(text(entry, index.column())) : QVariant();
}

QVariant WeightTreeModel::headerData(int section, Qt::Orientation /*orientation*/, int role) const {
    static const QStringList kTitles{"Name", "Dtype", "Shape", "Parameters", "Bytes", "Bits each", "Of all"};
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>((section >= Parameters ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
    return role == Qt::DisplayRole ? kTitles.value(section) : QVariant();
}

} // namespace shapescope
