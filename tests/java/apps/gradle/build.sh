micromamba create --quiet --yes --no-deps --prefix "$PWD/gradle" --channel conda-forge gradle
