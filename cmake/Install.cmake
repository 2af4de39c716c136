# cmake --install, the CPack packages and the wheel all lay out one tree: the programs in bin/, and
# in lib/weaver/ everything that they load. It can be moved as a whole.

# In a wheel the tree is "data", which pip unpacks at its prefix. So the command that it installs
# is the program itself, with no Python in front of it.
if(SKBUILD)
  set(programs ${SKBUILD_SCRIPTS_DIR})
  set(prefix ${SKBUILD_DATA_DIR}/)
else()
  set(programs bin)
  set(prefix "")
  install(DIRECTORY python/weaver DESTINATION lib/weaver/python PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY docs/ DESTINATION share/doc/weaver/docs)
  install(FILES README.md DESTINATION share/doc/weaver)
endif()
set(private ${prefix}lib/weaver)

# Appends to `modules` the loadable modules that `folder` and those beneath it build.
function(weaver_find_modules folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(target ${targets})
    get_target_property(type ${target} TYPE)
    if(type STREQUAL MODULE_LIBRARY)
      list(APPEND modules ${target})
    endif()
  endforeach()
  foreach(child ${children})
    weaver_find_modules(${child})
  endforeach()
  set(modules ${modules} PARENT_SCOPE)
endfunction()

weaver_find_modules(${PROJECT_SOURCE_DIR})
install(TARGETS weaver weaver-exec RUNTIME DESTINATION ${programs})
install(TARGETS libweaver ${modules} LIBRARY DESTINATION ${private})
file(REAL_PATH ${DUCKDB_LIBRARY} duckdb_real_file)
install(FILES ${duckdb_real_file} DESTINATION ${private} RENAME ${duckdb_file})

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Compiler and runtime for Microsoft Fabric data projects")
set(CPACK_PACKAGE_CONTACT "Weaver maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
set(CPACK_STRIP_FILES ON)
include(CPack)
