include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/runebook)
install(DIRECTORY include/runebook TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(TARGETS runebook EXPORT runebook-core)
set(portability ARCH_INDEPENDENT)
if(TARGET runebook_compiled)
  install(TARGETS runebook_compiled EXPORT runebook-core)
  set(portability "")
endif()
install(EXPORT runebook-core NAMESPACE runebook:: DESTINATION ${package_dir})
if(TARGET runebook_compose)
  install(TARGETS runebook_compose EXPORT runebook-compose)
  install(EXPORT runebook-compose NAMESPACE runebook:: DESTINATION ${package_dir})
endif()
# A fetched fmt or utf8proc installs itself. Eigen goes where it cannot hide another copy.
set(bundled_eigen "")
if(runebook_fetched_eigen)
  set(bundled_eigen ${CMAKE_INSTALL_INCLUDEDIR}/runebook-eigen3)
  install(DIRECTORY ${runebook_fetched_eigen}/Eigen DESTINATION ${bundled_eigen})
  file(GLOB eigen_licences ${runebook_fetched_eigen}/COPYING.*)
  install(FILES ${eigen_licences} DESTINATION ${bundled_eigen})
endif()
if(TARGET runebook_tool)
  install(TARGETS runebook_tool)
endif()

configure_package_config_file(.cmake/runebook-config.cmake.in runebook-config.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(runebook-config-version.cmake
                                 COMPATIBILITY SameMajorVersion ${portability})
install(FILES ${PROJECT_BINARY_DIR}/runebook-config.cmake
              ${PROJECT_BINARY_DIR}/runebook-config-version.cmake
              .cmake/find_at_least.cmake .cmake/utf8proc.cmake
        DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "${PROJECT_SOURCE_DIR}/build")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
