/usr/bin/python3 -m pip install --quiet --target . --only-binary :all: JPype1==1.7.1
