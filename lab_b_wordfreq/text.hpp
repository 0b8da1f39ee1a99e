#pragma once

#include <string>
#include <vector>

namespace mpilab {

long count_word(const std::string& part, const std::string& word);
void cut_between_words(const std::string& text, std::vector<int>& starts, std::vector<int>& sizes);

}  // namespace mpilab
