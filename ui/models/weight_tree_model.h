#pragma once

#include <QAbstractItemModel>

#include "core/analysis/weight_tree.h"
#include "core/document/document.h"

namespace shapescope {

/// The weights of a document, by module.
class WeightTreeModel : public QAbstractItemModel {
    Q_OBJECT

public:
    enum Column : std::uint8_t { Name, Type, Dimensions, Parameters, Bytes, Bits, Share, ColumnCount };

    void setDocument(std::shared_ptr<const Document> document);
    /// Empty for a module.
    ValueId valueAt(const QModelIndex& index) const { return entryAt(index).value; }
    bool isFold(const QModelIndex& index) const { return entryAt(index).isFold; }
    QModelIndex indexOf(ValueId value) const;

    QModelIndex index(int row, int column, const QModelIndex& parent) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent) const override;
    int columnCount(const QModelIndex& parent) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    const WeightTree::Entry& entryAt(const QModelIndex& index) const;
    QModelIndex indexOf(WeightTree::EntryId id) const;
    std::string text(const WeightTree::Entry& entry, int column) const;

    std::shared_ptr<const Document> document_;
    std::unique_ptr<WeightTree> tree_;
};

} // namespace shapescope
