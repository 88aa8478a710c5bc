// Prints the type of every tensor of a model: print_shapes MODEL [SYMBOL=SIZE ...]

#include <shapescope.h>
#include <iostream>

int main(int count, char** arguments) {
    if (count < 2) return 2;
    try {
        const shapescope::InferredModel model(arguments[1], {arguments + 2, arguments + count});
        for (const shapescope::TensorInfo& tensor : model.tensors()) {
            std::cout << tensor.name << ": " << tensor.text << " =";
            for (const auto& size : tensor.sizes) std::cout << ' ' << (size ? std::to_string(*size) : "?");
            std::cout << '\n';
        }
    } catch (const std::exception& error) {
        std::cerr << arguments[1] << ": " << error.what() << '\n';
        return 2;
    }
}
