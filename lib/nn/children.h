#ifndef QUINTET_LIB_NN_CHILDREN_H_
#define QUINTET_LIB_NN_CHILDREN_H_

#include <torch/nn/module.h>

#include <memory>
#include <string>
#include <utility>

namespace quintet::nn {

// Makes a module, as the child `name` of `parent`.
template <class Child, class... Arguments>
std::shared_ptr<Child> AddChild(torch::nn::Module& parent,
                                const std::string& name,
                                Arguments&&... arguments) {
  return parent.register_module(
      name, std::make_shared<Child>(std::forward<Arguments>(arguments)...));
}

// Adds a level of state_dict names, which only groups other modules.
inline torch::nn::Module& AddFolder(torch::nn::Module& parent,
                                    const std::string& name) {
  return *AddChild<torch::nn::Module>(parent, name);
}

}  // namespace quintet::nn

#endif  // QUINTET_LIB_NN_CHILDREN_H_
