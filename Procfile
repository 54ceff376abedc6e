# The cluster on one machine. `python scripts/cluster.py` sets $CLUSTER and $PORT, writes the secrets, and runs these.
redis: exec redis-server "$CLUSTER/redis.conf"
seaweed: WEED_MASTER_VOLUME_GROWTH_COPY_1=1 exec weed server -dir="$CLUSTER/seaweed" -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none -master.port=$((PORT + 12)) -master.port.grpc=$((PORT + 13)) -master.volumeSizeLimitMB=4096 -volume.port=$((PORT + 14)) -volume.port.grpc=$((PORT + 15)) -volume.max=100 -volume.minFreeSpace=200MiB -volume.preStopSeconds=0 -filer -filer.port=$((PORT + 16)) -filer.port.grpc=$((PORT + 17))
s3: exec weed s3 -config="$CLUSTER/identities.json" -filer=127.0.0.1:$((PORT + 16)).$((PORT + 17)) -ip.bind=127.0.0.1 -port=$((PORT + 10)) -port.grpc=$((PORT + 11)) -port.iceberg=0
index: . "$CLUSTER/index.env" && exec pagemill index-server --port $((PORT + 8))
ingest: . "$CLUSTER/writer.env" && exec pagemill serve --role ingest --port $((PORT + 1))
mcp-write: . "$CLUSTER/writer.env" && exec pagemill serve --role all --port $((PORT + 2)) --toolsets search,code,documents
query-1: . "$CLUSTER/reader.env" && exec pagemill serve --role query --port $((PORT + 3))
query-2: . "$CLUSTER/reader.env" && exec pagemill serve --role query --port $((PORT + 4))
convert: . "$CLUSTER/writer.env" && exec pagemill worker --queues convert --metrics-port $((PORT + 6))
embed: . "$CLUSTER/writer.env" && exec pagemill worker --queues embed --metrics-port $((PORT + 7))
flower: . "$CLUSTER/writer.env" && exec pagemill flower --port $((PORT + 5))
front: exec nginx -p "$CLUSTER/nginx" -e stderr -c nginx.conf
