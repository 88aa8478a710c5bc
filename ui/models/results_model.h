#pragma once

#include <QAbstractListModel>

#include "core/analysis/search.h"
#include "core/document/document.h"

namespace shapescope {

/// The hits of a search. A row's text is made only when it is shown, so 100,000 of them cost nothing.
class ResultsModel : public QAbstractListModel {
    Q_OBJECT

public:
    /// The operator or the type, and the graph unless it is the main one.
    static constexpr int kDetailRole = Qt::UserRole;

    using QAbstractListModel::QAbstractListModel;

    void setHits(std::shared_ptr<const Document> document, SymbolNames names, std::vector<SearchHit> hits);
    SearchHit hitAt(int row) const { return hits_[static_cast<std::size_t>(row)]; }

    int rowCount(const QModelIndex& parent) const override;
    QVariant data(const QModelIndex& index, int role) const override;

private:
    std::shared_ptr<const Document> document_;
    SymbolNames names_;
    std::vector<SearchHit> hits_;
};

} // namespace shapescope
