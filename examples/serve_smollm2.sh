# Sourced by the other examples: serves SmolLM2-135M-Instruct on loopback until they end.
# It logs to $folder, and sets $model and $address.
model=HuggingFaceTB/SmolLM2-135M-Instruct
address=http://127.0.0.1:${PORT:=8123}

mkdir -p "$folder"
transformers serve "$model" --host 127.0.0.1 --port "$PORT" --dtype float32 \
    >"$folder/server.log" 2>&1 &
server=$!
trap 'kill $server; wait' EXIT
until curl --silent --fail --output /dev/null "$address/health"; do
    kill -0 $server || { cat "$folder/server.log"; exit 1; }
    sleep 1
done
