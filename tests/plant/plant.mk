# Plants faults in working programs, and counts those that --check finds. JOBS holds case folders:
#   make plant [JOBS=/path/jobs] [NDISASM=/path/ndisasm]

.PHONY: plant
plant: all
	PYTHONPATH=tests python3 -m plant --link $(BUILD)/bin/link --ndisasm $(or $(NDISASM),ndisasm) \
	    $(or $(JOBS),$(wildcard fixtures/*/))
