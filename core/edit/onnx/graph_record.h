#pragma once

#include <map>

#include "core/edit/record.h"
#include "core/formats/onnx/fields.h"

namespace shapescope::onnx {

using NewNames = std::map<std::string, std::string, std::less<>>;

/// A GraphProto or a FunctionProto. They hold the same nodes, under other numbers.
struct GraphRecord {
    Record* record = nullptr;
    bool isFunction = false;

    Record::Number nodeField() const;
    Record::Number infoField() const;
    std::vector<Record*> nodes() const { return record->messages(nodeField()); }
    /// None for a function, whose ends have only names.
    std::vector<Record*> messagesOfGraph(Record::Number number) const;
    /// The ValueInfoProtos of its inputs, outputs and other values.
    std::vector<Record*> declarations() const;

    std::vector<std::string_view> outputNames() const;
    std::vector<std::string_view> weightNames() const;
    /// Of its inputs, its weights and its nodes' results.
    std::vector<std::string_view> definedNames() const;

    /// Wherever it or a body in it defines, uses or describes the values. A body's own value of that name stays.
    void rename(const NewNames& names) const;
};

std::vector<GraphRecord> bodiesOf(Record& node);
/// The main graph, the functions, the graphs of training, and all the bodies in them.
std::vector<GraphRecord> graphsOf(Record& model);
/// Every TensorProto, in weights and in attributes.
std::vector<Record*> tensorsOf(Record& model);

std::string_view nameOfSparse(Record& sparse);

} // namespace shapescope::onnx
