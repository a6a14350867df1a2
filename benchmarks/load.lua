-- For wrk: posts the body with a new id each time, and counts the replies that hold the wanted text.
local threads, template, wanted, id = {}, nil, nil, 0
good = 0

function setup(thread) table.insert(threads, thread) end
function init(args) template, wanted = args[1], args[2] end

function request()
  id = id + 1
  return wrk.format("POST", nil, nil, (template:gsub('"ID"', id)))
end

function response(status, headers, body)
  if status == 200 and body:find(wanted, 1, true) then good = good + 1 end
end

function done(summary)
  print(string.format("RESULT %d %d %d", threads[1]:get("good"), summary.requests, summary.duration))
end
