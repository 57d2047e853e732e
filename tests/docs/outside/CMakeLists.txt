# A user's project, which knows Simul only as an installed package.
cmake_minimum_required(VERSION 3.21)
project(outside LANGUAGES C)
find_package(simul REQUIRED)
add_executable(example "${EXAMPLE}")
target_link_libraries(example PRIVATE simul::simul)
