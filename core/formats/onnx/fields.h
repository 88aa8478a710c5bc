#pragma once

#include <cstdint>

// The field numbers of onnx-ml.proto.

namespace shapescope::onnx {

namespace model_field {
enum : std::uint32_t {
    IrVersion = 1,
    Producer,
    ProducerVersion,
    Domain,
    Version,
    Doc,
    Graph,
    Opset,
    Props = 14,
    Training = 20,
    Function = 25,
    Devices
};
}
namespace graph_field {
enum : std::uint32_t {
    Node = 1,
    Name,
    Initializer = 5,
    Doc = 10,
    Input,
    Output,
    ValueInfo,
    Quantisation,
    Sparse,
    Props
};
}
namespace function_field {
enum : std::uint32_t { Name = 1, Input = 4, Output, Node = 7, Doc, Opset, Domain, Default, ValueInfo, Overload, Props };
}
namespace node_field {
enum : std::uint32_t { Input = 1, Output, Name, Op, Attribute, Doc, Domain, Overload, Props, Devices };
}
namespace attribute_field {
enum : std::uint32_t {
    Name = 1,
    Float,
    Integer,
    String,
    Tensor,
    Graph,
    Floats,
    Integers,
    Strings,
    Tensors,
    Graphs,
    Type = 14,
    Types,
    Kind = 20,
    Reference,
    Sparse,
    Sparses
};
}

namespace tensor_field {
enum : std::uint32_t {
    Dims = 1,
    DataType,
    FloatData = 4,
    Int32Data,
    StringData,
    Int64Data,
    Name,
    RawData,
    DoubleData,
    UInt64Data,
    Doc,
    External,
    Location,
    Props = 16
};
}
namespace type_field {
enum : std::uint32_t { Tensor = 1, Sequence = 4, Map, Opaque = 7, Sparse, Optional };
}

namespace tensor_type_field {
enum : std::uint32_t { DataType = 1, Shape };
}
namespace container_field {
enum : std::uint32_t { Item = 1 };
}
namespace map_field {
enum : std::uint32_t { Key = 1, Value };
}
namespace shape_field {
enum : std::uint32_t { Dim = 1 };
}
namespace dim_field {
enum : std::uint32_t { Size = 1, Name };
}
namespace info_field {
enum : std::uint32_t { Name = 1, Type };
}
namespace sparse_field {
enum : std::uint32_t { Values = 1, Indices };
}
namespace entry_field {
enum : std::uint32_t { Key = 1, Value };
}
namespace annotation_field {
enum : std::uint32_t { Tensor = 1, Parameters };
}
namespace training_field {
enum : std::uint32_t { Initialisation = 1, Algorithm };
}
namespace devices_field {
enum : std::uint32_t { Sharding = 2 };
}
namespace sharding_field {
enum : std::uint32_t { Tensor = 1 };
}

} // namespace shapescope::onnx
