"$SHARED/hooking-agent.sh" Alterer
