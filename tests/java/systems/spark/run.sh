# Spark from spark-submit, with two executor processes: shuffles, SQL with generated code, Parquet, and an executor killed in mid-job.
#: jdks 17
#: packages python3-pip python3-setuptools python3-wheel procps
#: timeout 600
#: modes tiered
#: on-request
#: home
set -e
# The workers write below SPARK_HOME, so each run has its own.
mkdir spark scratch
cp -r "$BUILT/spark/bin" "$BUILT/spark/RELEASE" spark/
ln -s "$BUILT/spark/jars" spark/
export SPARK_HOME=$PWD/spark SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=127.0.0.1 SPARK_LOCAL_DIRS=$PWD/scratch SPARK_SCALA_VERSION=2.12
bash spark/bin/spark-submit --master 'local-cluster[2,1,512]' --driver-memory 512m --conf spark.executor.memory=512m --class Job \
  --conf spark.ui.enabled=false --conf spark.driver.host=127.0.0.1 --conf spark.driver.bindAddress=127.0.0.1 \
  --conf spark.sql.shuffle.partitions=4 --conf spark.sql.codegen.fallback=false "$BUILT/job.jar" 400000
