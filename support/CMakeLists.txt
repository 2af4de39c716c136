weaver_layer(support LINKS OpenSSL::Crypto PkgConfig::utf8proc Threads::Threads m ${CMAKE_DL_LIBS})
