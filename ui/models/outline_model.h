#pragma once

#include <QAbstractItemModel>

#include "core/layout/scene.h"

namespace shapescope {

/// An outline's blocks and units as a tree: a name, and a count of nodes.
class OutlineModel : public QAbstractItemModel {
    Q_OBJECT

public:
    using QAbstractItemModel::QAbstractItemModel;

    /// Returns whether it was another outline than before.
    bool setSource(std::shared_ptr<const SceneSource> source);
    Member memberAt(const QModelIndex& index) const;
    QModelIndex indexOf(Member member) const;

    QModelIndex index(int row, int column, const QModelIndex& parent) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent) const override;
    int columnCount(const QModelIndex& parent) const override;
    QVariant data(const QModelIndex& index, int role) const override;

private:
    std::shared_ptr<const SceneSource> source_;
};

} // namespace shapescope
