/usr/bin/python3 -m pip install --quiet --no-deps --no-compile --target python pyspark==3.5.3
mv python/pyspark spark
touch spark/RELEASE
"$JAVA_HOME/bin/javac" -nowarn -proc:none -cp 'spark/jars/*' -d classes "$CASE/Job.java"
"$JAVA_HOME/bin/jar" cf job.jar -C classes .
