#include "ui/models/results_model.h"

#include "core/analysis/type_text.h"
#include "core/base/text.h"
#include "ui/render/text.h"

namespace shapescope {

void ResultsModel::setHits(std::shared_ptr<const Document> document, SymbolNames names, std::vector<SearchHit> hits) {
    beginResetModel();
    document_ = std::move(document);
    names_ = std::move(names);
    hits_ = std::move(hits);
    endResetModel();
}

int ResultsModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(hits_.size());
}

QVariant ResultsModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid() || (role != Qt::DisplayRole && role != kDetailRole)) return {};
    const Model& model = document_->model();
    const auto [node, value] = hitAt(index.row());
    if (role == Qt::DisplayRole)
        return plainLine(node ? std::string_view(model.nodes[node].name) : model.values[value].label());
    const GraphId graph = node ? model.nodes[node].graph : model.values[value].graph;
    const std::string what =
        node ? model.nodes[node].op
             : plainText(TypeWriter(names_, &document_->shortForms()).type(document_->inference().types[value]));
    return plainLine(graph == Model::kMainGraph ? what : what + " · in " + model.graphs[graph].name);
}

} // namespace shapescope
