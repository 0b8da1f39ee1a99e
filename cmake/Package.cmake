# The files for find_package(mpilab), the manual, and the settings of cpack -G DEB.

include(CMakePackageConfigHelpers)
write_basic_package_version_file(mpilab-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT mpilab NAMESPACE mpilab:: FILE mpilab-targets.cmake DESTINATION lib/cmake/mpilab)
install(FILES cmake/mpilab-config.cmake "${PROJECT_BINARY_DIR}/mpilab-config-version.cmake"
        DESTINATION lib/cmake/mpilab)

# Beside the manual, the lab sheets and the data, so that its links hold.
install(FILES README.md CHANGELOG.md CONTRIBUTING.md DESTINATION ${MPILAB_SHARE_DIR})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The mpilab maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION education)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${PROJECT_BINARY_DIR}/${MPILAB_PRIVATE_DIR}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${mpilab_debian_depends}")
mpilab_packages(advised debian advised)
list(JOIN advised ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
mpilab_packages(for_benchmarks debian bench)
list(JOIN for_benchmarks ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)
include(CPack)
