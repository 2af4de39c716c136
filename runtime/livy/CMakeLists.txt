find_package(ZLIB REQUIRED)
weaver_engine(livy worker_protocol delta rest ZLIB::ZLIB)
