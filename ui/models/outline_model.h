#pragma once

#include <QAbstractItemModel>

#include "core/layout/scene.h"

namespace shapescope {

/// An outline's blocks and units as a tree: a name with what it holds, and its share of the cost.
class OutlineModel : public QAbstractItemModel {
    Q_OBJECT

public:
    /// What a row's block or node holds, which follows its name.
    static constexpr int kContentRole = Qt::UserRole;

    using QAbstractItemModel::QAbstractItemModel;

    /// Returns whether it was another outline than before.
    bool setSource(std::shared_ptr<const SceneSource> source);
    /// The views only need to repaint afterwards.
    void setBinding(const Binding& binding);
    Member memberAt(const QModelIndex& index) const;
    QModelIndex indexOf(Member member) const;

    QModelIndex index(int row, int column, const QModelIndex& parent) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent) const override;
    int columnCount(const QModelIndex& parent) const override;
    QVariant data(const QModelIndex& index, int role) const override;

private:
    QString nameOf(Member member) const;
    QString contentOf(Member member) const;
    bool isQuiet(Member member) const;

    std::shared_ptr<const SceneSource> source_;
    Binding binding_;
    std::optional<CostShares> shares_;
};

} // namespace shapescope
