command -v micromamba > /dev/null || { echo 'micromamba is missing, and Solr comes from conda-forge' >&2 && exit 1; }
micromamba create --quiet --yes --no-deps --prefix "$PWD/solr" --channel conda-forge apache-solr=9.10.1
